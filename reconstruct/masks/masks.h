// reconstruct/masks/masks.h: gives every view of a scan its mask, and leaves only skin to be embossed.
#pragma once
#include "core/formats/scan.h"
#include "core/output.h"
#include "reconstruct/masks/evidence.h"
#include "reconstruct/masks/supplied.h"

// Indexed as the rig's cameras are. Each camera's maps go through lk_evidence_sink. Zeroed, it is ready.
typedef struct {
    lk_evidence evidence[LK_MAX_CAMERAS];
} lk_masks;

// Once every view is measured: finds its mask, or reads it from `scan->settings.masks`, writes it to
// `output`, and fills its tilt and range map as lk_mask_fill does. What the `reference` camera's mask says is
// not skin is not skin in any view.
LK_MUST_CHECK lk_status lk_masks_apply(lk_masks *masks, lk_scan *scan, const lk_output *output,
                                       const lk_normal_view *views, const lk_rig *rig, int reference,
                                       const lk_job *job, lk_error *err);

void lk_masks_free(lk_masks *masks);
