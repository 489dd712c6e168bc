// reconstruct/motion/compare.h: matches two cameras' key frames closely, given a surface that is nearly
// right. One's texture is carried into the other's picture, and its patches are found there.
#pragma once
#include "calib/cameras/epipolar.h"
#include "reconstruct/motion/track.h"

// A zeroed comparison is empty and safe to free.
typedef struct {
    int columns, rows;          // of patches, on the first camera's texture
    lk_epipolar_match *matches; // one for each, in the take's pixels; of weight 0 where it was not found
} lk_comparison;

// `range` is the surface as `own`'s camera sees it, made with the cameras that the tracks hold.
LK_MUST_CHECK lk_status lk_compare_cameras(lk_comparison *out, const lk_take *take, const lk_track *own,
                                           const lk_track *other, const lk_range_map *range,
                                           const lk_job *job, lk_error *err);

// The nearest camera to `camera` that has frames and is not `excluded`, or -1.
int lk_nearest_tracked(float *apart_mm, const lk_take *take, const lk_track *tracks, int camera,
                       const bool *excluded);
