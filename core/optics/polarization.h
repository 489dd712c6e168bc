// core/optics/polarization.h: linearly polarised light, through filters and off skin's surface.
// Directions are unit vectors that point away from the surface; a field is perpendicular to its ray.
#pragma once
#include "core/geometry/vector.h"

#define LK_SKIN_INDEX 1.4f

// The unit field that a filter with transmission axis `axis` passes along `ray`.
LK_INLINE lk_vec3 lk_filter_field(lk_vec3 axis, lk_vec3 ray) {
    return lk_unit(lk_add_scaled(axis, ray, -lk_dot(axis, ray)));
}

// Fresnel's amplitudes, over the root of their mean square, and signed so that they agree head on.
typedef struct {
    float s, p;
} lk_amplitudes;

LK_INLINE lk_amplitudes lk_facet_amplitudes(lk_vec3 to_eye, lk_vec3 to_light) {
    const float n2 = LK_SKIN_INDEX * LK_SKIN_INDEX;
    float cosine = sqrtf(lk_max(0.5f + 0.5f * lk_dot(to_eye, to_light), 1e-4f));
    float inside = sqrtf(n2 - 1 + cosine * cosine); // the index times the refracted ray's cosine
    float s = (cosine - inside) / (cosine + inside), p = (inside - n2 * cosine) / (inside + n2 * cosine);
    float inverse = 1 / sqrtf((s * s + p * p) / 2);
    return (lk_amplitudes){s * inverse, p * inverse};
}

// Mirrors a field in the facet that joins the two directions, and scales its s and p parts. The s
// direction is lost head on, just where the term that needs it vanishes.
LK_INLINE lk_vec3 lk_facet_mirror(lk_vec3 field, lk_vec3 to_eye, lk_vec3 to_light, lk_amplitudes r) {
    lk_vec3 half = lk_unit(lk_add(to_eye, to_light)), s = lk_unit(lk_cross(to_eye, to_light));
    return lk_add_scaled(lk_scale(lk_reflect(field, half), -r.p), s, (r.s - r.p) * lk_dot(field, s));
}

// What a unit field becomes on reflection. Its square is its strength against unpolarised light's: 0 to 2.
LK_INLINE lk_vec3 lk_reflected_field(lk_vec3 field, lk_vec3 to_eye, lk_vec3 to_light) {
    return lk_facet_mirror(field, to_eye, to_light, lk_facet_amplitudes(to_eye, to_light));
}

// The axis for a light's filter that puts out its highlight behind the camera's filter `analyzer`.
LK_INLINE lk_vec3 lk_tuned_polarizer(lk_vec3 analyzer, lk_vec3 to_eye, lk_vec3 to_light) {
    lk_amplitudes r = lk_facet_amplitudes(to_eye, to_light); // swapped, they undo a reflection but for scale
    return lk_unit(lk_facet_mirror(lk_cross(to_eye, analyzer), to_eye, to_light, (lk_amplitudes){r.p, r.s}));
}
