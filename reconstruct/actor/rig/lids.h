// reconstruct/actor/rig/lids.h: slides the lids over the eyeballs, and turns the eyes.
#pragma once
#include "reconstruct/actor/rig/eyeball.h"

// Adds what was not scanned of an eye's blink, widening, squint and gaze, and an opening if it is shut at
// rest. Makes the gaze shapes turn the eyeball, and the expressions that they were cut from.
LK_MUST_CHECK lk_status lk_lids_derive_controls(const lk_anatomy *anatomy, int eye, const lk_eyeball *ball,
                                                lk_error *err);

// How much of the movement of the lids' edges reaches a vertex: 0 on the eyeballs and round the other eye.
float lk_lids_share(const lk_anatomy *anatomy, int eye, size_t vertex);

static inline bool lk_lids_rest_shut(const lk_anatomy *anatomy, int eye) {
    return lk_opening_gap_mm(anatomy, eye, NULL) < LK_SHUT_MM;
}
