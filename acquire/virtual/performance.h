// acquire/virtual/performance.h: what the virtual sitter makes of a shot.
#pragma once
#include "acquire/plan/shots.h"
#include "acquire/virtual/bust/action_units.h"
#include "core/geometry/placement.h"

#include <stdint.h>

typedef struct {
    lk_action_units units;
    lk_placement stage_from_sitter; // the chair's turn, and the head's small move since the neutral
} lk_performance;

// The move depends on `seed` and the shot's name alone. A shot that asks for nothing has none.
lk_performance lk_performance_of(const lk_listed_shot *shot, uint32_t seed);

// A swivel of the chair toward the sitter's left.
lk_rotation lk_chair_turn(float turn_deg);
