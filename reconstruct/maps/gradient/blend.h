// reconstruct/maps/gradient/blend.h: blends specular and diffuse normals into the best estimate of the
// surface's.
//
// Specular normals are sharp but noisy. Diffuse ones are quiet, but blurred by an unknown amount under the
// skin. The filter that combines them is learnt from each view's own spectra.
#pragma once
#include "core/geometry/camera.h"
#include "core/image/image.h"
#include "core/job.h"

// The filter is a sum of ever wider blurs of each source.
enum { LK_BLEND_LEVELS = 6, LK_BLEND_SOURCES = 2 };

typedef struct {
    float gain[LK_BLEND_SOURCES][LK_BLEND_LEVELS];
} lk_blend;

// `tilts` is as lk_pixels_solve fills it, and the filter is learnt where `measured` is positive. It is the
// best one for a mean over `views` views, and undoes a Gaussian blur of `blur_px` as far as the noise allows.
LK_MUST_CHECK lk_status lk_blend_learn(lk_blend *out, const lk_image *tilts, const lk_image *measured,
                                       int views, float blur_px, lk_error *err);

// Fills the first two channels of `tilt`.
LK_MUST_CHECK lk_status lk_blend_apply(const lk_image *tilt, const lk_image *tilts, const lk_blend *blend,
                                       const lk_job *job, lk_error *err);
