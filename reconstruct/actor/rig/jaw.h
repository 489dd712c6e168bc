// reconstruct/actor/rig/jaw.h: the jaw's hinge, and how the bone moves in each expression.
#pragma once
#include "reconstruct/actor/rig/anatomy.h"
#include "reconstruct/actor/rig/table.h"

// It opens about the hinge, swings to the left about the upright through the hinge's middle, and slides
// ahead.
typedef struct {
    float open_rad, swing_rad, slide_mm;
} lk_mandible_motion;

// In face coordinates.
typedef struct {
    lk_vec3 hinge_mm;
    int widest; // the expression that gave the hinge, or -1 if the landmarks did
    lk_mandible_motion motions[LK_MAX_EXPRESSIONS];
} lk_mandible;

LK_MUST_CHECK lk_status lk_mandible_find(lk_mandible *out, const lk_anatomy *anatomy,
                                         const lk_rig_table *table, lk_error *err);

// The offset of a vertex that the bone holds.
lk_vec3 lk_mandible_offset(const lk_anatomy *anatomy, const lk_mandible *jaw, lk_mandible_motion motion,
                           size_t vertex);

// Adds those of ARKit's four jaw shapes that the actor lacks, by moving the bone. The joints are set already.
LK_MUST_CHECK lk_status lk_mandible_derive_controls(const lk_anatomy *anatomy, const lk_mandible *jaw,
                                                    lk_error *err);
