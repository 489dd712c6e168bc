// reconstruct/maps/point_survey.h: a first look at a one-light-at-a-time take, at a few places in it.
#pragma once
#include "reconstruct/maps/point_shots.h"

// Fills `patch` with pixels from all over the subject, and returns the lk_point_patch.mean_square that a
// pixel must pass to have any usable light.
float lk_point_survey(lk_point_patch *patch, const lk_point_shots *shots);
