// acquire/virtual/random.h: random numbers that depend on a key alone, never on what was drawn before.
#pragma once
#include "core/kernel.h"

#include <stdint.h>

// MurmurHash3's finaliser, over a key and an index within it.
LK_INLINE uint32_t lk_random_bits(uint32_t key, uint32_t index) {
    uint32_t bits = key ^ (index + 1) * 0x9e3779b9u;
    bits = (bits ^ bits >> 16) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
    return bits ^ bits >> 16;
}

// Mean 0 and deviation 1, as the sum of four bytes: close to normal, and never beyond 3.5.
LK_INLINE float lk_random_normal(uint32_t key, uint32_t index) {
    uint32_t bits = lk_random_bits(key, index);
    int sum = (int)((bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24));
    return (float)(sum - 510) * (1 / 147.8f);
}

LK_INLINE uint32_t lk_random_of_text(uint32_t key, const char *text) {
    for (; *text; text++) key = lk_random_bits(key, (unsigned char)*text);
    return key;
}
