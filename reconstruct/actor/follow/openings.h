// reconstruct/actor/follow/openings.h: the rims of the neutral's lids and lips, and the skin that leads to
// each.
#pragma once
#include "reconstruct/actor/fit/margins.h"

// The rim that is nearest to a vertex along the skin.
typedef struct {
    float distance_mm; // infinite if none is near
    uint8_t gap, rim;
} lk_rim_way;

// Zeroed, it is empty and safe to free.
typedef struct {
    lk_margins margins;
    lk_rim_way *ways; // for each vertex
} lk_openings;

// The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_openings_find(lk_openings *out, const lk_template *head, lk_error *err);
void lk_openings_free(lk_openings *openings);

// What `values`, one for each vertex, come to where the rim passes `x_mm` in `positions_mm`, or at its end.
lk_vec3 lk_rim_blend(const lk_margin *rim, const lk_vec3 *values, const lk_vec3 *positions_mm, float x_mm);

// Whether `point_mm` lies beyond the rim that `vertex` leads to: on the eye, or on the other lid or lip.
bool lk_openings_part(const lk_openings *openings, const lk_vec3 *rest_mm, uint32_t vertex, lk_vec3 point_mm);
