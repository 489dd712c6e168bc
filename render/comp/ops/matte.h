// render/comp/ops/matte.h: changes to the shape of a one-plane matte, in place.
#pragma once
#include "render/comp/op.h"

#define LK_MOST_GROWTH_PX 200

// Moves its edge out by `grow_px`, or in if that is negative, and then blurs it.
LK_MUST_CHECK lk_status lk_matte_reshape(const lk_image *matte, float grow_px, float soften_px, lk_step *step,
                                         lk_error *err);

// Clears the specks, and fills the pinholes, that are no more than `spot_px` across. Also clears the blots
// that are no more than `marker_px` across, and at least a quarter as far from anything solid.
LK_MUST_CHECK lk_status lk_matte_despot(const lk_image *matte, float spot_px, float marker_px, lk_step *step,
                                        lk_error *err);
