// reconstruct/actor/bake/grain.h: fine detail for the skin that no camera saw, borrowed from a plain patch
// that one did. It is laid on in space, so it crosses UV seams.
#pragma once
#include "reconstruct/actor/bake/survey.h"

enum { LK_GRAIN_SIDE = 128 };

typedef struct {
    float pitch_mm; // 0 if no patch would do
    // It repeats. Each is a departure from the local mean: as a share of it for a colour or the single lane,
    // and along the rows and columns for a normal.
    lk_lanes values[LK_GRAIN_SIDE][LK_GRAIN_SIDE];
} lk_grain;

// The vertex amid the plainest skin that is flat and seen whole, by the main pass's sums; -1 if there is
// none.
ptrdiff_t lk_grain_choose(const lk_bake_subject *neutral, const lk_vertex_sums *sums);

// Takes the subject's present pass about `vertex`, which may be -1.
LK_MUST_CHECK lk_status lk_grain_take(lk_grain *out, const lk_bake_subject *neutral, ptrdiff_t vertex,
                                      lk_error *err);

// Adds `share` of it to the smooth `values` at a spot.
void lk_grain_add(lk_lanes *values, const lk_grain *grain, const lk_bake_subject *neutral, lk_uv_texel spot,
                  float share);
