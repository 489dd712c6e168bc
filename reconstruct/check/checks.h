// reconstruct/check/checks.h: the separate checks, in the order that they run. Private to reconstruct/check/.
// Each adds what it finds to the survey's verdict, and fails only for want of memory.
#pragma once
#include "reconstruct/check/survey.h"

typedef lk_status lk_camera_check(lk_survey *survey, lk_error *err);

lk_camera_check lk_check_darks;        // a dark frame that was lit
lk_camera_check lk_check_exposure;     // clipping, underexposure and soft focus
lk_camera_check lk_check_repeats;      // two lightings that gave one picture
lk_camera_check lk_check_motion;       // also lines the small pictures up, for the checks that follow
lk_camera_check lk_check_banding;      // stripes along the sensor's rows
lk_camera_check lk_check_sums;         // a part of the light is never more than the whole: labels and blinks
lk_camera_check lk_check_gradients;    // each brightens the side that it claims; also sets the normals
lk_camera_check lk_measure_shine;      // sets `shine_percent`
lk_camera_check lk_check_point_lights; // each comes from where it claims

// Whether parallel is cross and some more. `shiniest` is the camera where the two differ most.
LK_MUST_CHECK lk_status lk_check_polarizations(lk_survey *survey, const lk_survey *shiniest, lk_error *err);

// Whether two cameras that have no fault of their own saw one subject from where the rig puts them, under
// the same fringes.
LK_MUST_CHECK lk_status lk_check_pair(lk_survey *a, const lk_survey *b, lk_error *err);
