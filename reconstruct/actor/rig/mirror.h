// reconstruct/actor/rig/mirror.h: carries a shape to the other side of a face that is not quite symmetrical.
#pragma once
#include "reconstruct/actor/rig/anatomy.h"

// Zeroed, it is empty and safe to free.
typedef struct {
    lk_triangle *vertices; // for each vertex, the three around its counterpart
    float (*shares)[3];
} lk_mirror;

// The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_mirror_create(lk_mirror *out, const lk_anatomy *anatomy, lk_error *err);
void lk_mirror_free(lk_mirror *mirror);

// Adds the mirror image of `offsets_mm` to `sums_mm`. A jaw stays rigid, and the eyeballs stay still.
void lk_mirror_add(lk_vec3 *sums_mm, const lk_mirror *mirror, const lk_anatomy *anatomy,
                   const lk_vec3 *offsets_mm);
