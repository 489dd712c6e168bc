// core/geometry/homography.h: projective maps of the picture plane.
#pragma once
#include "core/geometry/vector.h"

#include <stdbool.h>

// Takes (x, y, 1) as a column.
typedef struct {
    double m[3][3];
} lk_homography;

static inline lk_homography lk_homography_shift(double x, double y) {
    return (lk_homography){{{1, 0, x}, {0, 1, y}, {0, 0, 1}}};
}

static inline lk_vec2 lk_homography_apply(const lk_homography *map, lk_vec2 at) {
    const double(*m)[3] = map->m, w = m[2][0] * at.x + m[2][1] * at.y + m[2][2];
    return (lk_vec2){(float)((m[0][0] * at.x + m[0][1] * at.y + m[0][2]) / w),
                     (float)((m[1][0] * at.x + m[1][1] * at.y + m[1][2]) / w)};
}

lk_homography lk_homography_compose(lk_homography c_from_b, lk_homography b_from_a);

// False if `map` flattens the plane.
bool lk_homography_invert(lk_homography *out, lk_homography map);

// The simplest map that takes 1 to 4 points to as many others: a shift, a similarity, an affine map or a full
// one. False if points coincide, three lie in a line, or the map would fold the plane between them, as from a
// convex quadrilateral to one that is not. The map's third coordinate is positive at the points.
bool lk_homography_between(lk_homography *out, const lk_vec2 *from, const lk_vec2 *to, int count);
