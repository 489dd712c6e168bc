// core/vision/patches.h: how far each patch of one texture has moved in another.
#pragma once
#include "core/image/image.h"
#include "core/job.h"

#include <stdbool.h>

// Patches tile the texture, on the grid that binning by this gives.
enum { LK_PATCH_PX = 32 };

// The channels of a set of shifts: x and y in pixels, then the weight of each, which is in proportion to
// its inverse variance, and 0 where the patch was not found.
enum { LK_SHIFT_WEIGHT = 2, LK_SHIFT_CHANNELS = 4 };

// Both textures are lk_texture_extract's, and of one size.
LK_MUST_CHECK lk_status lk_patch_shifts_create(lk_image *out, const lk_image *texture, lk_error *err);

// `shifts` comes in holding a guess for each patch. The guesses may all be wrong alike by `reach_px`, and
// each by about two pixels more. Returns false, with every weight 0, if neither the textures as a whole
// nor their middles show
// one clear match.
bool lk_patch_shifts_measure(const lk_image *shifts, const lk_image *texture, const lk_image *moved,
                             int reach_px, const lk_job *job);

// How many patches were found.
int lk_patch_shifts_found(const lk_image *shifts);
