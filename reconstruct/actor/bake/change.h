// reconstruct/actor/bake/change.h: where an expression's skin differs from the neutral's by more than noise.
#pragma once
#include "reconstruct/actor/bake/baker.h"

#include <stdlib.h>

// Zeroed, it is empty and safe to free.
typedef struct {
    lk_lanes gain;   // brings the expression's colour and specular to the neutral's exposure
    lk_lanes *gates; // for each vertex and lane, the share of the difference to keep: mostly 0 or 1
} lk_change;

// `expression` has the main pass loaded, and `positions_mm` is its shape. The caller releases `out`, after a
// failure too.
LK_MUST_CHECK lk_status lk_change_find(lk_change *out, const lk_baker *baker,
                                       const lk_bake_subject *expression, const lk_vec3 *positions_mm,
                                       const lk_job *job, lk_error *err);

static inline void lk_change_free(lk_change *change) {
    free(change->gates);
    change->gates = NULL;
}
