#include "core/image/exr_bytes.h"

#include "core/kernel.h"

typedef uint8_t sixteen __attribute__((vector_size(16), aligned(1), may_alias));

// Each byte moves up by `n` places, and zeros come in.
#define RAISED(bytes, n)                                                                                     \
    __builtin_shufflevector((sixteen){0}, bytes, 16 - (n), 17 - (n), 18 - (n), 19 - (n), 20 - (n), 21 - (n), \
                            22 - (n), 23 - (n), 24 - (n), 25 - (n), 26 - (n), 27 - (n), 28 - (n), 29 - (n),  \
                            30 - (n), 31 - (n))

LK_KERNEL static void exr_byte_differences(uint8_t *restrict out, const uint8_t *restrict bytes,
                                           size_t pairs) {
    out[0] = bytes[0], out[pairs] = (uint8_t)(bytes[1] - bytes[2 * pairs - 2] + 128);
#pragma omp simd
    for (size_t i = 1; i < pairs; i++) {
        out[i] = (uint8_t)(bytes[2 * i] - bytes[2 * i - 2] + 128);
        out[pairs + i] = (uint8_t)(bytes[2 * i + 1] - bytes[2 * i - 1] + 128);
    }
}

LK_KERNEL static void exr_byte_sums(uint8_t *restrict out, uint8_t *restrict differences, size_t pairs) {
    uint8_t sum = 128;
    size_t i = 0;
    for (; i + sizeof(sixteen) <= 2 * pairs; i += sizeof(sixteen)) {
        sixteen sums = *(sixteen *)(differences + i) ^ 128;
        sums += RAISED(sums, 1), sums += RAISED(sums, 2), sums += RAISED(sums, 4), sums += RAISED(sums, 8);
        *(sixteen *)(differences + i) = sums + sum;
        sum += sums[15];
    }
    for (; i < 2 * pairs; i++) differences[i] = sum += differences[i] ^ 128;
    for (i = 0; i < pairs; i++) out[2 * i] = differences[i], out[2 * i + 1] = differences[pairs + i];
}

void lk_exr_difference_bytes(uint8_t *restrict out, const uint8_t *restrict bytes, size_t pairs) {
    if (pairs) exr_byte_differences(out, bytes, pairs);
}

void lk_exr_sum_bytes(uint8_t *restrict out, uint8_t *restrict differences, size_t pairs) {
    exr_byte_sums(out, differences, pairs);
}
