// acquire/virtual/bust/jaw.h: the jaw's hinge, and how much of the skin goes with it.
#pragma once
#include "acquire/virtual/bust/loops.h"

#define LK_WIDEST_JAW_DEG 24.0f

// Zeroed, it is shut.
typedef struct {
    float open_deg;
    lk_vec3 slide_mm;
    float seal; // at 1 the lips stay together
} lk_jaw;

// Where a point goes that follows the jaw by `share`: 1 is the bone itself.
lk_vec3 lk_jaw_move(const lk_jaw *jaw, lk_vec3 p, float share);

// These take a point of the sculpt.
float lk_jaw_share(const lk_jaw *jaw, lk_vec3 p, lk_rim_place rim);

// From 1 above the middle of the mouth to -1 below it. It jumps across the lips, and nowhere else.
float lk_jaw_upperness(lk_vec3 p, lk_rim_place rim);
