// acquire/virtual/bust/complexion.h: how the skin differs from one part of the head to another.
#pragma once
#include "core/geometry/vector.h"

// Each is about 1 where it is typical or fully present.
typedef enum {
    LK_TRAIT_MELANIN, // relative to the rest of the same skin
    LK_TRAIT_BLOOD,
    LK_TRAIT_SHADE, // a dull violet, as where skin is thin
    LK_TRAIT_OIL,
    LK_TRAIT_PORES,
    LK_TRAIT_LINES, // the fine criss-cross
    LK_TRAIT_FRECKLES,
    LK_TRAIT_STUBBLE,
    LK_TRAIT_LIP,
    LK_TRAIT_COUNT
} lk_trait;

// Fills LK_TRAIT_COUNT values for the point `p` of the bust's surface.
void lk_complexion_at(float *traits, lk_vec3 p);
