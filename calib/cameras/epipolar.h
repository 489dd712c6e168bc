// calib/cameras/epipolar.h: mends a camera that has been knocked, from points that it and a sound one see.
#pragma once
#include "core/error.h"
#include "core/geometry/camera.h"

typedef struct {
    lk_vec2 fixed_px, other_px; // one point in the two cameras
    float depth_mm;             // roughly, in the fixed one
    float weight;
} lk_epipolar_match;

// Turns `other` and scales its focal length so that the matches lie on their epipolar lines, robustly to
// wrong ones. It is not turned along those lines: two views cannot tell that from a change of depth.
// `error_px` is the root mean square of the distance that this takes out, in `other`'s pixels.
LK_MUST_CHECK lk_status lk_epipolar_correct(lk_camera *other, float *error_px, const lk_camera *fixed,
                                            const lk_epipolar_match *matches, int count, lk_error *err);
