// core/geometry/vector.h: small vectors, passed by value. They inline into vectorised loops.
#pragma once
#include "core/kernel.h"

#include <float.h>
#include <math.h>

typedef struct {
    float x, y;
} lk_vec2;

typedef struct {
    float x, y, z;
} lk_vec3;

LK_INLINE lk_vec3 lk_add(lk_vec3 a, lk_vec3 b) { return (lk_vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
LK_INLINE lk_vec3 lk_sub(lk_vec3 a, lk_vec3 b) { return (lk_vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
LK_INLINE lk_vec3 lk_scale(lk_vec3 a, float s) { return (lk_vec3){a.x * s, a.y * s, a.z * s}; }
LK_INLINE lk_vec3 lk_add_scaled(lk_vec3 a, lk_vec3 b, float s) { return lk_add(a, lk_scale(b, s)); }
LK_INLINE lk_vec3 lk_lerp(lk_vec3 a, lk_vec3 b, float t) { return lk_add_scaled(a, lk_sub(b, a), t); }
LK_INLINE float lk_dot(lk_vec3 a, lk_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
LK_INLINE float lk_length(lk_vec3 a) { return sqrtf(lk_dot(a, a)); }

LK_INLINE lk_vec3 lk_cross(lk_vec3 a, lk_vec3 b) {
    return (lk_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Within a triangle: `u` and `v` are the shares of its second and third corners.
LK_INLINE lk_vec3 lk_within(lk_vec3 a, lk_vec3 b, lk_vec3 c, float u, float v) {
    return lk_add_scaled(lk_lerp(a, b, u), lk_sub(c, a), v);
}

LK_INLINE lk_vec3 lk_lowest(lk_vec3 a, lk_vec3 b) {
    return (lk_vec3){lk_min(a.x, b.x), lk_min(a.y, b.y), lk_min(a.z, b.z)};
}

LK_INLINE lk_vec3 lk_highest(lk_vec3 a, lk_vec3 b) {
    return (lk_vec3){lk_max(a.x, b.x), lk_max(a.y, b.y), lk_max(a.z, b.z)};
}

// Of linear sRGB.
LK_INLINE float lk_luminance(lk_vec3 rgb) { return lk_dot(rgb, (lk_vec3){0.2126f, 0.7152f, 0.0722f}); }

LK_INLINE float lk_determinant(const lk_vec3 rows[3]) { return lk_dot(rows[0], lk_cross(rows[1], rows[2])); }

// The x whose dot products with `rows` are `right`, by Cramer's rule. Not finite if they lie in one plane.
LK_INLINE lk_vec3 lk_solve3(const lk_vec3 rows[3], lk_vec3 right) {
    lk_vec3 sum = lk_scale(lk_cross(rows[1], rows[2]), right.x);
    sum = lk_add_scaled(sum, lk_cross(rows[2], rows[0]), right.y);
    sum = lk_add_scaled(sum, lk_cross(rows[0], rows[1]), right.z);
    return lk_scale(sum, 1 / lk_determinant(rows));
}

// Zero stays zero.
LK_INLINE lk_vec3 lk_unit(lk_vec3 a) { return lk_scale(a, 1 / sqrtf(lk_dot(a, a) + FLT_MIN)); }

// `direction` mirrored about the unit vector `normal`; both point away from the surface.
LK_INLINE lk_vec3 lk_reflect(lk_vec3 direction, lk_vec3 normal) {
    return lk_sub(lk_scale(normal, 2 * lk_dot(direction, normal)), direction);
}

// Two unit vectors that make a right-handed frame (u, v, axis) with the unit vector `axis`.
LK_INLINE void lk_tangents(lk_vec3 *u, lk_vec3 *v, lk_vec3 axis) {
    *u = lk_unit(lk_cross(fabsf(axis.y) < 0.9f ? (lk_vec3){0, 1, 0} : (lk_vec3){1, 0, 0}, axis));
    *v = lk_cross(axis, *u);
}

// Point `index` of `count` that cover the unit sphere evenly, from +Z down to -Z.
static inline lk_vec3 lk_sphere_point(int index, int count) {
    const float golden_angle_rad = 2.39996323f;
    float z = 1 - (2 * (float)index + 1) / (float)count, radius = sqrtf(1 - z * z);
    return (lk_vec3){radius * cosf(golden_angle_rad * (float)index),
                     radius * sinf(golden_angle_rad * (float)index), z};
}
