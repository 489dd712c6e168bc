// acquire/virtual/bust/swatches.h: the materials that are not skin, as squares in a strip below the maps.
#pragma once
#include "acquire/virtual/bust/bust.h"

typedef enum {
    LK_SWATCH_EYEBALL, // round the line of sight, and down from it to LK_EYEBALL_REACH_DEG
    LK_SWATCH_LID_LINING,
    LK_SWATCH_MOUTH_LINING, // from the lips down to the throat
    LK_SWATCH_TOOTH,
    LK_SWATCH_HAIR,
    LK_SWATCH_STUBBLE,
    LK_SWATCH_CLOTH,
    LK_SWATCH_COUNT
} lk_swatch;

#define LK_EYEBALL_REACH_DEG 100.0f
#define LK_IRIS_REACH_DEG 26.0f

// Lengthens the four square maps of `bust` by the strip, and moves its UVs to suit.
LK_MUST_CHECK lk_status lk_swatches_add(lk_asset *bust, lk_error *err);

// `across` and `down` run from 0 to 1.
lk_vec2 lk_swatch_uv(const lk_asset *bust, lk_swatch swatch, float across, float down);
