// calib/lights/probe/bracket.h: photographs of one mirror ball at several exposures, merged into its
// radiance.
#pragma once
#include "calib/targets/ball_circles.h"
#include "core/job.h"

#include <jansson.h>

enum { LK_MAX_BRACKETS = 32 };

// All are borrowed.
typedef struct {
    int count;
    const char *const *paths; // in any order
    lk_circle circle;         // in the pixels as stored; found if its radius is 0
    float step_stops;         // between exposures, in place of EXIF's; or 0
} lk_bracket_order;

// Zeroed, it is empty and safe to free.
typedef struct {
    lk_image ball; // linear sRGB at the middle photograph's exposure: a square, whose disc touches its sides
    int orientation; // EXIF's, which has not been applied
    lk_circle circle;
    float stops[LK_MAX_BRACKETS]; // each photograph's exposure above the shortest, in the order given
    float clipped_share;          // of the light, in what even the shortest one clips; a lower bound
} lk_bracket;

// Adds a line to `warnings` for each doubt. The caller releases out->ball, which is empty after a failure.
LK_MUST_CHECK lk_status lk_bracket_merge(lk_bracket *out, json_t *warnings, const lk_bracket_order *order,
                                         const lk_job *job, lk_error *err);
