// reconstruct/actor/rig/masks.h: soft masks over the face, by which expressions are cut into controls.
#pragma once
#include "reconstruct/actor/rig/anatomy.h"

// The first three pairs each add up to 1 everywhere.
typedef enum {
    LK_ZONE_LEFT,
    LK_ZONE_RIGHT,
    LK_ZONE_UPPER,
    LK_ZONE_LOWER,
    LK_ZONE_INNER,
    LK_ZONE_OUTER,
    LK_ZONE_BROW,
    LK_ZONE_LID,
    LK_ZONE_CHEEK,
    LK_ZONE_NOSE,
    LK_ZONE_MOUTH,
    LK_ZONE_COUNT,
} lk_zone;

extern const char *const lk_zone_names[LK_ZONE_COUNT];

// From 0 to 1, at a vertex of the template's skin or of its linings.
float lk_zone_at(const lk_anatomy *anatomy, lk_zone zone, uint32_t vertex);

// For every vertex, the product of the zones whose bits are set. It is the same all over a jaw or an eyeball,
// so that they stay rigid.
void lk_zones_mask(float *mask, const lk_anatomy *anatomy, unsigned zones);
