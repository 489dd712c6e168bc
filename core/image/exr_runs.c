// A signed count comes before a byte that repeats that many times more, or if it is negative, before that
// many plain bytes.
#include "core/image/exr_runs.h"

#include "core/image/exr_bytes.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_RUN = 128, LONGEST_PLAIN = 127, WORD = sizeof(uint64_t) };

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
    lk_exr_difference_bytes(bytes, row, size / 2);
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

// False unless the runs come to exactly `size` bytes.
static bool expand(uint8_t *out, size_t size, const uint8_t *in, size_t packed_size) {
    while (packed_size >= 2) {
        const bool plain = *in > INT8_MAX;
        const size_t count = plain ? 256u - *in : *in + 1u, used = plain ? 1 + count : 2;
        if (count > size || used > packed_size) return false;
        if (plain)
            memcpy(out, in + 1, count);
        else
            memset(out, in[1], count);
        out += count, size -= count, in += used, packed_size -= used;
    }
    return !size && !packed_size;
}

exr_result_t lk_exr_unpack_runs(exr_decode_pipeline_t *decoder) {
    const size_t size = decoder->chunk.unpacked_size;
    if (decoder->chunk.packed_size == size)
        return memmove(decoder->unpacked_buffer, decoder->packed_buffer, size), EXR_ERR_SUCCESS;
    uint8_t *work = malloc(size);
    if (!work) return EXR_ERR_OUT_OF_MEMORY;
    const bool whole = expand(work, size, decoder->packed_buffer, decoder->chunk.packed_size);
    if (whole) lk_exr_sum_bytes(decoder->unpacked_buffer, work, size / 2);
    free(work);
    return whole ? EXR_ERR_SUCCESS : EXR_ERR_CORRUPT_CHUNK;
}
