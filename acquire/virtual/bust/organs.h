// acquire/virtual/bust/organs.h: the rounded solids behind the lids and lips.
#pragma once
#include "acquire/virtual/bust/curve.h"
#include "acquire/virtual/bust/kit.h"
#include "core/geometry/placement.h"

// Of LK_EYE_RADIUS_MM, with a bulging cornea. Unturned, it looks along +Z.
void lk_organs_add_eyeball(const lk_kit *kit, lk_vec3 centre_mm, lk_rotation gaze);

// A block with rounded edges, as a tooth is, turned about the vertical. `fineness` runs from 1 to 4.
void lk_organs_add_block(const lk_kit *kit, lk_oval block, float turn_rad, int fineness, lk_swatch swatch);
