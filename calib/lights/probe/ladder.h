// calib/lights/probe/ladder.h: the steps between exposures and the camera's tone curve, from the pictures'
// histograms. The same share of a scene lies below the same radiance in each, so neither a nudge nor a
// passer-by matters.
#pragma once
#include "core/error.h"

#include <stdbool.h>

enum { LK_RUNG_LEVELS = 3 * 128, LK_CURVE_KNOTS = 21 };

// One photograph.
typedef struct {
    float levels[LK_RUNG_LEVELS]; // each channel's quantiles, as the file is read
    // Its exposure over that of the one before, in stops: as it is stated, or NAN; and as the pictures show
    // it, or NAN if nothing is well exposed in both.
    float stated, measured;
} lk_rung;

// Stops to add to a value that was read as sRGB, at even steps of its code. Zeroed, it changes nothing.
typedef struct {
    float stops[LK_CURVE_KNOTS];
} lk_tone_curve;

float lk_tone_curve_undo(const lk_tone_curve *curve, float value);

// `rungs` rise in exposure. Sets each one's `measured` but the first's. Unless they are `curved`, the values
// are linear. Where no step is stated, nothing tells a curve from a power of it, and the one near sRGB's is
// taken.
LK_MUST_CHECK lk_status lk_ladder_solve(lk_tone_curve *out, lk_rung *rungs, int count, bool curved,
                                        lk_error *err);

// A stated step that is farther from the measured one is not a shutter's rounding, but a filter or a cloud.
#define LK_STEP_DOUBT_STOPS 0.4f
