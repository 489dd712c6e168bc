// reconstruct/masks/fill.h: leaves a view with only skin to emboss, and a smooth surface over the rest.
#pragma once
#include "reconstruct/masks/evidence.h"
#include "reconstruct/masks/mask.h"

// Changes the pixels of the view's tilt and range map. `mask` lies on the evidence's grid. The background
// loses both. Hair, eyes and cloth have their depth smoothed, a mouth becomes a hollow behind the lips, and
// all take the normals of that shape. With no range map their own normals are smoothed.
LK_MUST_CHECK lk_status lk_mask_fill(const lk_normal_view *view, const lk_mask *mask,
                                     const lk_evidence *evidence, const lk_job *job, lk_error *err);
