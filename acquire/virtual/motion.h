// acquire/virtual/motion.h: how a sitter moves while the stage stands still. Time is 0 at the take's first
// frame and 1 at the last of its first cycle.
#pragma once
#include "acquire/virtual/options.h"

#include <stddef.h>

bool lk_virtual_moves(const lk_virtual_options *options);

// Where `count` points of the first frame are at `time`; the arrays may be the same. The cheeks and brow
// rise in proportion to time, by up to `expression_mm` at time 1. The head then turns about the neck and
// drifts, each along an arc that the seed places, to `turn_deg` and `drift_mm` at time 1.
void lk_virtual_move(lk_vec3 *moved_mm, const lk_vec3 *points_mm, size_t count, float time,
                     const lk_virtual_options *options);
