// calib/cameras/epipolar.h: mends a camera that has been knocked, from points that it and a sound one see.
#pragma once
#include "core/error.h"
#include "core/geometry/camera.h"

typedef struct {
    lk_vec2 fixed_px, other_px; // one point in the two cameras
    float depth_mm;             // roughly, in the fixed one
    float weight;
} lk_epipolar_match;

// In the mended camera's pixels.
typedef struct {
    float error_px;       // the root mean square of the distance that the change takes out
    float uncertainty_px; // what the matches' own scatter would make of that
} lk_epipolar_result;

// Turns `other` and scales its focal length so that the matches lie on their epipolar lines, robustly to
// wrong ones. A knock along those lines stays: two views cannot tell it from a change of depth.
LK_MUST_CHECK lk_status lk_epipolar_correct(lk_camera *other, lk_epipolar_result *result,
                                            const lk_camera *fixed, const lk_epipolar_match *matches,
                                            int count, lk_error *err);
