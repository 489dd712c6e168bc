// core/kernel.h: what vectorised loops are written with.
#pragma once

// Marks a static function whose loops the compiler copies for each instruction set.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define LK_KERNEL __attribute__((target_clones("default", "avx2", "avx512f")))
#else
#define LK_KERNEL
#endif

// For a kernel's helpers: left out of line, one would run on the oldest instruction set.
#define LK_INLINE static inline __attribute__((always_inline))

#define LK_PI 3.14159265358979323846f

// fminf and fmaxf must pass over NaN, which keeps a loop scalar. These give `b` where `a` is NaN.
LK_INLINE float lk_min(float a, float b) { return a < b ? a : b; }
LK_INLINE float lk_max(float a, float b) { return a > b ? a : b; }
LK_INLINE float lk_clamp(float x, float low, float high) { return lk_min(lk_max(x, low), high); }
LK_INLINE float lk_mix(float a, float b, float share_of_b) { return a + (b - a) * share_of_b; }
LK_INLINE float lk_square(float x) { return x * x; }
LK_INLINE int lk_min_int(int a, int b) { return a < b ? a : b; }
LK_INLINE int lk_max_int(int a, int b) { return a > b ? a : b; }
LK_INLINE int lk_clamp_int(int x, int low, int high) { return lk_min_int(lk_max_int(x, low), high); }

// 0 at `from`, 1 at `to` and smooth between; either may be the larger.
LK_INLINE float lk_smoothstep(float from, float to, float x) {
    float t = lk_clamp((x - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
}

// The sum of sixteen values, halved and halved again: vector code, in the same order on every machine.
LK_INLINE float lk_sum16(const float values[16]) {
    typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));
    const quad *quads = (const quad *)values;
    const quad sum = (quads[0] + quads[2]) + (quads[1] + quads[3]);
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}
