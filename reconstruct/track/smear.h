// reconstruct/track/smear.h: how much softer the footage is than a sketch, through its lens and its motion.
// Left out, that spreads bright skin and eyes into what is dark beside them, which passes for a turn of the
// head.
#pragma once
#include "core/image/image.h"

// The covariance of a blur, in the footage's pixels.
typedef struct {
    float xx, xy, yy;
} lk_smear;

// Blurs `image`, whose cells are `cell_px`, but for its border. `spare` is as large.
void lk_smear_apply(const lk_image *image, const lk_image *spare, lk_smear smear, lk_vec2 cell_px);

// Changes `smear` so that `drawn`, which has it, would come nearer to `drawn` plus `difference`. Each has
// three channels; `weight` has one, and is 0 at the border.
void lk_smear_refine(lk_smear *smear, const lk_image *drawn, const lk_image *difference,
                     const lk_image *weight, lk_vec2 cell_px);
