// reconstruct/actor/rig/weights.h: the head's pose and the controls' weights that bring an actor nearest to
// measured vertices.
#pragma once
#include "core/job.h"
#include "core/posing.h"

typedef struct {
    const lk_vec3 *positions_mm; // of the template's vertices
    const float *trusts;         // for each, from 0 to 1
    const lk_actor_pose
        *before; // the frame before, which holds the weights that the skin hardly shows; or NULL
} lk_weights_target;

// Weights lie from 0 to 1, and those that are not needed are 0. The pose is the actor's placement, and its
// joints are at rest. `residual_mm` is the mean distance that is left, by trust.
LK_MUST_CHECK lk_status lk_weights_solve(lk_actor_pose *out, float *residual_mm, const lk_actor *actor,
                                         const lk_weights_target *target, const lk_job *job, lk_error *err);
