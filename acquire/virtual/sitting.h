// acquire/virtual/sitting.h: the virtual stage, built and with its subject in place.
#pragma once
#include "acquire/virtual/sequence.h"
#include "render/trace/trace.h"

// A zeroed sitting is empty and safe to free. It points into itself, so it must not be copied.
typedef struct {
    const lk_virtual_options *options; // borrowed
    const lk_asset *bare;              // borrowed: the subject in the first frame, without makeup
    lk_take take;                      // its rig is the true one
    lk_virtual_moments moments;
    lk_camera projector;
    lk_vec3 polarizers[LK_VIRTUAL_MAX_LIGHTS];
    lk_image dotted_albedo, dot_mask; // empty without dots
    lk_asset posed;                   // as photographed now; it owns only its positions
    lk_surface surface;               // of `posed`
} lk_sitting;

// The caller releases `out` with lk_sitting_free, after a failure too.
LK_MUST_CHECK lk_status lk_sitting_create(lk_sitting *out, const lk_asset *asset,
                                          const lk_virtual_options *options, const lk_job *job,
                                          lk_error *err);
void lk_sitting_free(lk_sitting *sitting);

// Moves the subject to where it is at `moment`, and makes `surface` ready.
LK_MUST_CHECK lk_status lk_sitting_pose(lk_sitting *sitting, int moment, const lk_job *job, lk_error *err);

// The lights at `levels`, through their filters and that of `camera`.
lk_illumination lk_sitting_illumination(const lk_sitting *sitting, int camera, const float *levels);

// A camera's defocus over `depth_mm`, as lk_defocus_map gives it. Leaves `out` alone if it has no f-number.
LK_MUST_CHECK lk_status lk_sitting_defocus(lk_image *out, const lk_sitting *sitting, int camera,
                                           const lk_image *depth_mm, const lk_job *job, lk_error *err);
