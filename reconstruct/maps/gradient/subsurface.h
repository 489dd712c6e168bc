// reconstruct/maps/gradient/subsurface.h: how far light spreads under the skin, from how much of the specular
// normals' detail each colour's diffuse normals have lost.
#pragma once
#include "core/image/image.h"

// The share of a wave that is left by Christensen and Burley's profile of radius d, which is proportional to
// (exp(-r / d) + exp(-r / 3d)) / r. `phase_rad` is d times the wave number.
LK_INLINE float lk_subsurface_transfer(float phase_rad) {
    return 0.25f / sqrtf(1 + lk_square(phase_rad)) + 0.75f / sqrtf(1 + 9 * lk_square(phase_rad));
}

// `samples` is as lk_pixels_solve fills it, with `spacing_mm` between them on the skin. Gives that d for red,
// green and blue, or 0 for all if there is too little skin with detail, or the samples are over 0.6 mm apart.
LK_MUST_CHECK lk_status lk_subsurface_radii(float radius_mm[3], const lk_image *samples, float spacing_mm,
                                            lk_error *err);
