// render/scene/acting.h: what moves an actor in a scene: a file of curves, and controls with keyframes of
// their own.
#pragma once
#include "core/formats/animation.h"
#include "core/look.h"
#include "render/path/world.h"
#include "render/scene/exposure.h"

typedef struct {
    int channel;
    lk_keys keys;
} lk_keyed_control;

// Zeroed, it is at rest and safe to free.
typedef struct {
    lk_animation animation;
    double first_frame, frames_per_s; // where and how fast the animation plays
    int control_count;
    lk_keyed_control *controls;
    float *coverage; // NULL unless the face is drawn alone
    // Of the last exposure.
    lk_guise guise;
    lk_vec3 *positions_mm;
} lk_acting;

// From an object's "animation", "weights" and "face_fade_mm". Free `out` after a failure too.
LK_MUST_CHECK lk_status lk_acting_read(lk_acting *out, const lk_actor *actor, lk_json object, int first_frame,
                                       double frames_per_s, lk_error *err);
void lk_acting_free(lk_acting *acting);

// The frame in which the animation ends.
int lk_acting_last_frame(const lk_acting *acting);

void lk_acting_pose(lk_actor_pose *out, const lk_acting *acting, double frame);

// Gives the object, whose asset is the actor, its shapes and its guise. They are borrowed until the next
// call.
LK_MUST_CHECK lk_status lk_acting_apply(lk_object *object, lk_acting *acting, const lk_exposure *exposure,
                                        const lk_job *job, lk_error *err);
