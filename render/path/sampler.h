// render/path/sampler.h: low-discrepancy numbers: pairs of Sobol's first two dimensions, shuffled and
// scrambled by hashing as in Burley, "Practical Hash-based Owen Scrambling" (2020). Any 2^n samples in a row
// are stratified.
#pragma once
#include "core/geometry/vector.h"

#include <stdint.h>

// One sample of one pixel. Each use of it names a `dimension` of its own.
typedef struct {
    uint32_t key, index;
} lk_sampler;

LK_INLINE uint32_t lk_sampler_hash(uint32_t x) {
    x = (x ^ x >> 16) * 0x21f0aaadu;
    x = (x ^ x >> 15) * 0x735a2d97u;
    return x ^ x >> 15;
}

LK_INLINE uint32_t lk_reverse_bits(uint32_t x) {
    x = __builtin_bswap32(x);
    x = (x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu);
    x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
    return (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
}

// Flips each bit by a hash of those below it, since products and sums carry only upward.
LK_INLINE uint32_t lk_scramble_upward(uint32_t x, uint32_t seed) {
    x ^= x * 0x3d20adeau;
    x = (x + seed) * (seed >> 16 | 1);
    x ^= x * 0x05526c56u;
    return x ^ x * 0x53a22864u;
}

// The `part` of `parts` samples that one sample is split into; they are stratified all together.
LK_INLINE lk_sampler lk_sampler_split(lk_sampler sampler, int parts, int part) {
    return (lk_sampler){sampler.key, sampler.index * (uint32_t)parts + (uint32_t)part};
}

LK_INLINE uint32_t lk_sampler_shuffle(uint32_t *seed, lk_sampler sampler, int dimension) {
    *seed = lk_sampler_hash(sampler.key + 0x9e3779b9u * (uint32_t)dimension);
    return lk_reverse_bits(lk_scramble_upward(lk_reverse_bits(sampler.index), *seed));
}

// From 0 to just under 1.
LK_INLINE float lk_sampler_fraction(uint32_t reversed, uint32_t seed) {
    return (float)(int32_t)(lk_reverse_bits(lk_scramble_upward(reversed, seed)) >> 8) * 0x1p-24f;
}

LK_INLINE float lk_sample1(lk_sampler sampler, int dimension) {
    uint32_t seed;
    const uint32_t index = lk_sampler_shuffle(&seed, sampler, dimension);
    return lk_sampler_fraction(index, seed * 0x2c1b3c6du);
}

LK_INLINE lk_vec2 lk_sample2(lk_sampler sampler, int dimension) {
    uint32_t seed;
    const uint32_t index = lk_sampler_shuffle(&seed, sampler, dimension);
    // The second dimension's matrix is Pascal's triangle modulo 2, which is a product of five butterflies.
    uint32_t second = index ^ index >> 16;
    second ^= (second & 0xff00ff00u) >> 8;
    second ^= (second & 0xf0f0f0f0u) >> 4;
    second ^= (second & 0xccccccccu) >> 2;
    second ^= (second & 0xaaaaaaaau) >> 1;
    return (lk_vec2){lk_sampler_fraction(index, seed * 0x2c1b3c6du),
                     lk_sampler_fraction(second, lk_sampler_hash(seed))};
}

// The point `turns` of the way round the unit circle, to a few parts in a million.
LK_INLINE lk_vec2 lk_circle_point(float turns) {
    const float x = LK_PI * (turns - 0.5f), x2 = x * x; // half the angle from the far side
    const float sine = x * (0.9999966f + x2 * (-0.16664824f + x2 * (0.00830629f - x2 * 0.00018363f)));
    const float cosine =
        0.9999999f + x2 * (-0.49999905f + x2 * (0.04166358f + x2 * (-0.00138537f + x2 * 0.00002315f)));
    return (lk_vec2){sine * sine - cosine * cosine, -2 * sine * cosine};
}

// Even over the unit disc.
LK_INLINE lk_vec2 lk_disc_point(lk_vec2 sample) {
    const lk_vec2 rim = lk_circle_point(sample.y);
    const float radius = sqrtf(sample.x);
    return (lk_vec2){rim.x * radius, rim.y * radius};
}

// `own` in a frame whose z is the unit vector `axis`.
LK_INLINE lk_vec3 lk_about_axis(lk_vec3 axis, lk_vec3 own) {
    lk_vec3 u, v;
    lk_tangents(&u, &v, axis);
    return lk_add_scaled(lk_add_scaled(lk_scale(axis, own.z), u, own.x), v, own.y);
}

// Which of `across` x `across` squares a direction lies in, on an unfolded octahedron.
LK_INLINE int lk_direction_bin(lk_vec3 n, int across) {
    const float scale = 1 / (fabsf(n.x) + fabsf(n.y) + fabsf(n.z) + FLT_MIN), half = (float)across / 2;
    float x = n.x * scale, y = n.y * scale;
    if (n.z < 0) x = copysignf(1 - fabsf(n.y) * scale, n.x), y = copysignf(1 - fabsf(n.x) * scale, n.y);
    const float last = (float)across - 1;
    return (int)lk_clamp((x + 1) * half, 0, last) + across * (int)lk_clamp((y + 1) * half, 0, last);
}

// The first of `count` rising values that is above `value`, or the last.
LK_INLINE int lk_search_rising(const float *values, int count, float value) {
    int first = 0;
    for (int half; (half = count / 2); count -= half) first += values[first + half - 1] <= value ? half : 0;
    return first;
}
