// reconstruct/actor/follow/corrections.h: an artist's files for one shape. docs/expressions.md describes
// them.
#pragma once
#include "reconstruct/actor/fit/pins.h"

// Each array has a value for every vertex of the template, or is NULL if its file is absent. Zeroed, it is
// empty and safe to free.
typedef struct {
    lk_pins pins;
    bool *ignored;           // the scan is not to be followed here
    float *held;             // the share of its movement that is taken away
    lk_vec3 *replacement_mm; // the whole shape
} lk_corrections;

// `folder` may be NULL, or not exist. The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_corrections_read(lk_corrections *out, const char *folder, const char *name,
                                            const lk_actor *actor, lk_actor_source *expression,
                                            const lk_job *job, lk_error *err);
void lk_corrections_free(lk_corrections *corrections);
