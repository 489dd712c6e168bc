// reconstruct/actor/rig/shapes.h: makes shapes as sums of others, with their maps.
#pragma once
#include "core/posing.h"

// As lk_actor_add_shape and lk_actor_find_shape. `out` becomes the shape's number.
__attribute__((format(printf, 4, 5))) LK_MUST_CHECK lk_status lk_shape_add(int *out, lk_actor *actor,
                                                                           lk_error *err, const char *format,
                                                                           ...);
__attribute__((format(printf, 2, 3))) int lk_shape_find(const lk_actor *actor, const char *format, ...);

// The in-between of `control` that peaks at span[1], and the corrective of `count` drivers. Each is added,
// with no offsets, unless it is there already.
LK_MUST_CHECK lk_status lk_shape_between(int *out, lk_actor *actor, int control, const float span[3],
                                         lk_error *err);
LK_MUST_CHECK lk_status lk_shape_corrective(int *out, lk_actor *actor, const int *drivers, int count,
                                            lk_error *err);

// The weights of all shapes, and 0 for those yet to come, when only these controls are at `weight`.
typedef struct {
    float of[LK_MAX_BLENDSHAPES];
} lk_blend;

lk_blend lk_blend_of(const lk_actor *actor, const int *controls, int count, float weight);

// Adds `scale` times the blend to shape `to`, through `mask` unless that is NULL. A shape can bring on the
// maps of only one expression, so each further one gets a shape with no offsets that follows `to`.
LK_MUST_CHECK lk_status lk_shape_mix(lk_actor *actor, int to, const lk_blend *blend, float scale,
                                     const float *mask, lk_error *err);

// The same for one control.
LK_MUST_CHECK lk_status lk_shape_mix_one(lk_actor *actor, int to, int from, float scale, const float *mask,
                                         lk_error *err);
