// reconstruct/masks/classify.h: tells skin from hair, eyes, mouth and cloth. Whatever is in doubt is skin.
#pragma once
#include "reconstruct/masks/evidence.h"
#include "reconstruct/masks/mask.h"

// Fills `mask`, which lies on the evidence's grid. A view with no albedo or no depth, or of a subject that is
// not the colour of any skin, has only skin and background.
LK_MUST_CHECK lk_status lk_mask_classify(const lk_mask *mask, const lk_evidence *evidence, const lk_job *job,
                                         lk_error *err);
