// core/geometry/vector2.h: sums and products of positions in a picture.
#pragma once
#include "core/geometry/vector.h"

LK_INLINE lk_vec2 lk_add2(lk_vec2 a, lk_vec2 b) { return (lk_vec2){a.x + b.x, a.y + b.y}; }
LK_INLINE lk_vec2 lk_sub2(lk_vec2 a, lk_vec2 b) { return (lk_vec2){a.x - b.x, a.y - b.y}; }
LK_INLINE lk_vec2 lk_scale2(lk_vec2 a, float s) { return (lk_vec2){a.x * s, a.y * s}; }
LK_INLINE lk_vec2 lk_add_scaled2(lk_vec2 a, lk_vec2 b, float s) { return lk_add2(a, lk_scale2(b, s)); }
LK_INLINE float lk_dot2(lk_vec2 a, lk_vec2 b) { return a.x * b.x + a.y * b.y; }
LK_INLINE float lk_cross2(lk_vec2 a, lk_vec2 b) { return a.x * b.y - a.y * b.x; }
LK_INLINE float lk_length2(lk_vec2 a) { return sqrtf(lk_dot2(a, a)); }
LK_INLINE lk_vec2 lk_unit2(lk_vec2 a) { return lk_scale2(a, 1 / sqrtf(lk_dot2(a, a) + FLT_MIN)); }

// The multiples of the two `axes` that add up to `a`.
LK_INLINE lk_vec2 lk_in_axes2(lk_vec2 a, const lk_vec2 axes[2]) {
    return lk_scale2((lk_vec2){lk_cross2(a, axes[1]), lk_cross2(axes[0], a)},
                     1 / lk_cross2(axes[0], axes[1]));
}

// A position in an lk_photo_glance of `level`, in the photograph's pixels.
LK_INLINE lk_vec2 lk_from_glance(lk_vec2 at, int level) {
    const float bin = (float)(1 << level);
    return (lk_vec2){(at.x + 0.5f) * bin - 0.5f, (at.y + 0.5f) * bin - 0.5f};
}
