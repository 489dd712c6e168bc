// reconstruct/actor/fit/outline.h: the edges of the lids or the lips, as a portrait shows them.
#pragma once
#include "reconstruct/actor/fit/gaps.h"
#include "reconstruct/actor/fit/portrait.h"

enum { LK_OUTLINE_POINTS = 33 };

// Both edges run from the corner at -X to the other, and are the same where the gap is shut.
typedef struct {
    lk_vec3 edges_mm[2][LK_OUTLINE_POINTS]; // the upper, then the lower
    bool found;
} lk_outline;

// Looks near where `head`, which is roughly fitted, has the gap.
LK_MUST_CHECK lk_status lk_outline_find(lk_outline *out, const lk_portrait *portrait, const lk_template *head,
                                        lk_gap gap, lk_error *err);

// How far the top of a dark brow lies above the landmarks of `head` from `first_mark` on. False if none
// shows.
bool lk_brow_find(float *rise_mm, const lk_portrait *portrait, const lk_template *head, int first_mark);

// The point at this share of an edge's length, as seen from the front.
lk_vec3 lk_outline_at(const lk_outline *outline, int edge, float share);
