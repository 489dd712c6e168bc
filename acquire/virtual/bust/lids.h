// acquire/virtual/bust/lids.h: slides the sculpt's shut lids over the eyeball.
#pragma once
#include "acquire/virtual/bust/loops.h"

// Zeroed, they are open and relaxed.
typedef struct {
    float upper_mm, lower_mm; // how far the middle of each is raised
    float shut;               // at 1 the upper lid lies on the lower
} lk_lids;

// Where a point of the sculpt goes, its rim sunk. It keeps clear of the cornea, wherever that
// looks.
lk_vec3 lk_lids_move(const lk_lids *lids, lk_vec3 p, lk_rim_place rim);
