// acquire/virtual/bust/solid.h: signed distances in millimetres, negative inside, and how to blend them.
#pragma once
#include "acquire/virtual/bust/curve.h"

// Exact on the surface and to first order near it.
LK_INLINE float lk_solid_oval(const lk_oval *oval, lk_vec3 p) {
    lk_vec3 r = oval->radii;
    lk_oval squared = {oval->centre, {r.x * r.x, r.y * r.y, r.z * r.z}};
    float radius = lk_oval_radius(oval, p);
    return (radius - 1) * (radius + 1e-6f) / (lk_oval_radius(&squared, p) + 1e-6f / r.x);
}

// A rod with round ends.
LK_INLINE float lk_solid_rod(lk_vec3 from, lk_vec3 to, float radius, lk_vec3 p) {
    lk_vec3 axis = lk_sub(to, from);
    float t = lk_clamp(lk_dot(lk_sub(p, from), axis) / lk_dot(axis, axis), 0, 1);
    return lk_length(lk_sub(p, lk_lerp(from, to, t))) - radius;
}

// Both solids, with a fillet where they are within `fillet` of each other. Curvature stays continuous.
LK_INLINE float lk_solid_join(float a, float b, float fillet) {
    float overlap = lk_max(1 - fabsf(a - b) / fillet, 0);
    return lk_min(a, b) - overlap * overlap * overlap * fillet / 6;
}

// What the solids have in common, with the edge rounded likewise.
LK_INLINE float lk_solid_trim(float a, float b, float rounding) { return -lk_solid_join(-a, -b, rounding); }
