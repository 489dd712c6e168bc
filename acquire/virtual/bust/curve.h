// acquire/virtual/bust/curve.h: the smooth curves and soft shapes that the bust is drawn with.
#pragma once
#include "core/geometry/vector.h"

enum { LK_CURVE_KNOTS = 10 };

// A smooth function through its knots {argument, value}, level beyond the first and last. Arguments rise,
// and the knots end where they stop rising.
typedef struct {
    lk_vec2 knots[LK_CURVE_KNOTS];
} lk_curve;

// Never overshoots: a knot that is a peak in the table is the curve's peak too.
float lk_curve_at(const lk_curve *curve, float argument);

// The Catmull-Rom spline from `b` at t = 0 to `c` at t = 1.
lk_vec3 lk_spline_between(lk_vec3 a, lk_vec3 b, lk_vec3 c, lk_vec3 d, float t);

// An ellipsoid along the stage's axes.
typedef struct {
    lk_vec3 centre, radii;
} lk_oval;

// 0 at the oval's centre and 1 on its surface.
LK_INLINE float lk_oval_radius(const lk_oval *oval, lk_vec3 p) {
    lk_vec3 offset = lk_sub(p, oval->centre);
    return lk_length((lk_vec3){offset.x / oval->radii.x, offset.y / oval->radii.y, offset.z / oval->radii.z});
}

// 1 at the oval's centre, fading smoothly to 0 on its surface.
LK_INLINE float lk_oval_weight(const lk_oval *oval, lk_vec3 p) {
    return lk_smoothstep(1, 0, lk_oval_radius(oval, p));
}

// The bust is drawn once, for its left side, which is at positive x.
LK_INLINE lk_vec3 lk_left_side(lk_vec3 p) { return (lk_vec3){fabsf(p.x), p.y, p.z}; }
