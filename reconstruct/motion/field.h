// reconstruct/motion/field.h: from the measured shifts of patches to a smooth shift for every pixel.
//
// A head that moves a little shifts each pixel by a low polynomial of its place and inverse depth, which
// hundreds of patches fix closely. What that leaves over is a change of expression where it stands above
// the noise, and is added back, smoothed.
//
// Pores are both dark and deep, so light from one side seems to move them. That false shift follows the
// surface's slope, and is fitted along with the rest in order to be left out.
#pragma once
#include "reconstruct/surface/range.h"

enum { LK_MOTION_TERMS = 9 };

// Patches that agree no better than this are not following anything.
#define LK_MOTION_MOST_ERROR_PX 0.6f

typedef struct {
    float terms[2][LK_MOTION_TERMS]; // for x and y
    float error_px;                  // of a usual patch
    lk_image rest;                   // two channels on the patches' grid
} lk_motion;

typedef struct {
    // Over the whole picture, on any grid: inverse depth, scaled to vary by about 1, and the x and y of the
    // normal, about a patch wide. Empty for a flat subject.
    lk_image relief;
    float width_px, height_px; // of the texture that the patches lie on
} lk_motion_shape;

// Leaves `out` as it is if `range` is empty. The caller frees it.
LK_MUST_CHECK lk_status lk_motion_relief(lk_image *out, const lk_range_map *range, const lk_job *job,
                                         lk_error *err);

// `shifts` is lk_patch_shifts_measure's. `found` is false, and `out` no motion, if too few patches agree.
// The caller frees `out->rest`.
LK_MUST_CHECK lk_status lk_motion_fit(lk_motion *out, bool *found, const lk_image *shifts,
                                      const lk_motion_shape *shape, lk_error *err);

// Adds `gain` times the motion to the first two channels of `field`, whose pixels are `step_px` of the
// texture's wide.
void lk_motion_add(const lk_image *field, float step_px, const lk_motion *motion,
                   const lk_motion_shape *shape, float gain);
