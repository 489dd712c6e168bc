// reconstruct/actor/fit/warp.h: bends space smoothly, so that whatever lies near a pulled point goes with it.
#pragma once
#include "core/error.h"
#include "core/geometry/vector.h"

#include <stdbool.h>
#include <stddef.h>

// As an lk_pull, on a point of space.
typedef struct {
    lk_vec3 from_mm, target_mm, normal;
    float point_weight, plane_weight;
} lk_tug;

// Moves `points_mm` by the cubic spline, with knots `spacing_mm` apart, that best obeys the tugs. Moving all
// of a square millimetre of surface costs about `reluctance` times what a tug of weight 1 does. Two knots
// from the nearest tug, nothing moves.
LK_MUST_CHECK lk_status lk_space_warp(lk_vec3 *points_mm, size_t point_count, const lk_tug *tugs,
                                      size_t tug_count, float spacing_mm, float reluctance, lk_error *err);
