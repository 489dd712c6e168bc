// core/image/exr_bytes.h: how EXR's ZIP and run-length codings both rearrange a chunk. Its even bytes come
// before its odd ones, and each is 128 more than its difference from the one before. Private to core/image/.
#pragma once
#include <stddef.h>
#include <stdint.h>

// Each buffer has twice `pairs` bytes. The second of these spoils `differences`.
void lk_exr_difference_bytes(uint8_t *restrict out, const uint8_t *restrict bytes, size_t pairs);
void lk_exr_sum_bytes(uint8_t *restrict out, uint8_t *restrict differences, size_t pairs);
