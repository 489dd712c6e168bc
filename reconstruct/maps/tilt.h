// reconstruct/maps/tilt.h: the fit that every pixel makes, and the two numbers that hold a normal.
//
// Near a known direction, what a frame shows is linear in g = strength * (direction + tilt), where the
// tilt is perpendicular to the direction: value = response . g. Diffuse light measures the normal so,
// with the albedo as its strength, and specular light the mirrored view ray.
#pragma once
#include "core/geometry/camera.h"

// The normal equations of a least-squares fit of g.
typedef struct {
    float xx, xy, xz, yy, yz, zz;
    lk_vec3 pull;
} lk_tilt_fit;

LK_INLINE lk_tilt_fit lk_tilt_fit_add(lk_tilt_fit fit, lk_vec3 response, float value, float weight) {
    const lk_vec3 r = response, w = lk_scale(response, weight);
    return (lk_tilt_fit){fit.xx + w.x * r.x,
                         fit.xy + w.x * r.y,
                         fit.xz + w.x * r.z,
                         fit.yy + w.y * r.y,
                         fit.yz + w.y * r.z,
                         fit.zz + w.z * r.z,
                         lk_add_scaled(fit.pull, w, value)};
}

// A tilt that the frames do not fix, because they are few or clipped, comes out as 0.
LK_INLINE lk_vec3 lk_tilt_fit_solve(lk_tilt_fit fit, lk_vec3 direction) {
    const float scale = 1 / (fit.xx + fit.yy + fit.zz + 1e-20f), ridge = 2e-4f;
    const lk_vec3 d = direction, r = lk_scale(direction, ridge);
    const lk_vec3 a = {fit.xx * scale + ridge - r.x * d.x, fit.xy * scale - r.x * d.y,
                       fit.xz * scale - r.x * d.z};
    const lk_vec3 b = {a.y, fit.yy * scale + ridge - r.y * d.y, fit.yz * scale - r.y * d.z};
    const lk_vec3 c = {a.z, b.z, fit.zz * scale + ridge - r.z * d.z};
    const lk_vec3 bc = lk_cross(b, c), ca = lk_cross(c, a), ab = lk_cross(a, b);
    const lk_vec3 g = {lk_dot(bc, fit.pull), lk_dot(ca, fit.pull), lk_dot(ab, fit.pull)};
    return lk_scale(g, scale / lk_max(lk_dot(a, bc), 1e-10f));
}

// The strength that fits best once g's tilt has been shrunk to `share` of itself, and to `most` at most.
// In a deep shadow the frames hardly fix the tilt, and a wild one would take the strength with it.
LK_INLINE float lk_tilt_fit_strength(lk_tilt_fit fit, lk_vec3 g, lk_vec3 direction, float share, float most) {
    const float strength = lk_dot(g, direction);
    const lk_vec3 across = lk_add_scaled(g, direction, -strength);
    const lk_vec3 d =
        lk_add_scaled(direction, across, share / lk_max(strength, lk_length(across) * share / most + 1e-20f));
    const lk_vec3 weighted = {lk_dot((lk_vec3){fit.xx, fit.xy, fit.xz}, d),
                              lk_dot((lk_vec3){fit.xy, fit.yy, fit.yz}, d),
                              lk_dot((lk_vec3){fit.xz, fit.yz, fit.zz}, d)};
    return lk_dot(fit.pull, d) / (lk_dot(weighted, d) + 1e-20f);
}

// The unit vector that g stands for. A gradient measures the sine of the angle from `direction`.
LK_INLINE lk_vec3 lk_tilt_direction(lk_vec3 g, lk_vec3 direction) {
    const float most_sine = 0.9f, strength = lk_dot(g, direction);
    const lk_vec3 across = lk_add_scaled(g, direction, -strength);
    const float across2 = lk_dot(across, across);
    const float along2 =
        lk_max(lk_square(lk_max(strength, 0)) - across2, across2 * (1 / lk_square(most_sine) - 1));
    return lk_unit(lk_add_scaled(across, direction, sqrtf(along2) + 1e-12f));
}

// A normal's stereographic coordinates about the camera's axis. They stretch no direction more than
// another, and any average or filter of them is again a normal.
LK_INLINE lk_vec2 lk_tilt_from_normal(const lk_lens *lens, lk_vec3 normal_stage) {
    const lk_vec3 n = lk_lens_camera_from_stage(lens, normal_stage);
    const float scale = 1 / lk_max(1 - n.z, 0.5f);
    return (lk_vec2){n.x * scale, n.y * scale};
}

LK_INLINE lk_vec3 lk_normal_from_tilt(const lk_lens *lens, lk_vec2 tilt) {
    const float scale = 2 / (1 + tilt.x * tilt.x + tilt.y * tilt.y);
    return lk_lens_stage_from_camera(lens, (lk_vec3){tilt.x * scale, tilt.y * scale, 1 - scale});
}
