// The format puts a row's even bytes before its odd ones, and replaces each by its difference from the last,
// plus 128. A signed count then comes before a byte that repeats that many times more, or if it is negative,
// before that many plain bytes.
#include "core/image/exr_runs.h"

#include "core/kernel.h"

#include <string.h>

enum { LONGEST_RUN = 128, LONGEST_PLAIN = 127, WORD = sizeof(uint64_t) };

LK_KERNEL static void exr_byte_differences(uint8_t *restrict out, const uint8_t *restrict row, size_t half) {
    out[0] = row[0], out[half] = (uint8_t)(row[1] - row[2 * half - 2] + 128);
#pragma omp simd
    for (size_t i = 1; i < half; i++) {
        out[i] = (uint8_t)(row[2 * i] - row[2 * i - 2] + 128);
        out[half + i] = (uint8_t)(row[2 * i + 1] - row[2 * i - 1] + 128);
    }
}

static uint8_t *put_plain(uint8_t *out, const uint8_t *bytes, const uint8_t *end) {
    while (bytes < end) {
        const ptrdiff_t count = end - bytes < LONGEST_PLAIN ? end - bytes : LONGEST_PLAIN;
        *out++ = (uint8_t)-count;
        memcpy(out, bytes, (size_t)count);
        out += count, bytes += count;
    }
    return out;
}

size_t lk_exr_pack_runs(uint8_t *out, const uint8_t *row, size_t size) {
    uint8_t *bytes = out + lk_exr_runs_room(size) - size, *next = out;
    exr_byte_differences(bytes, row, size / 2);
    size_t plain = 0;
    for (size_t at = 0; at + WORD <= size;) {
        const uint64_t repeated = bytes[at] * UINT64_C(0x0101010101010101);
        size_t run = 0;
        while (run < LONGEST_RUN && at + run + WORD <= size && !memcmp(bytes + at + run, &repeated, WORD))
            run += WORD;
        if (run) {
            next = put_plain(next, bytes + plain, bytes + at);
            *next++ = (uint8_t)(run - 1);
            *next++ = bytes[at];
            plain = at + run;
        }
        at += run ? run : WORD;
    }
    return (size_t)(put_plain(next, bytes + plain, bytes + size) - out);
}
