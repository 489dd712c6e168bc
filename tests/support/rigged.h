// tests/support/rigged.h: rigs an actor, poses it by its controls' names, and measures its lids.
#pragma once
#include "core/posing.h"
#include "reconstruct/actor/rig/rigging.h"

// `scans` has a path or NULL for the neutral and each expression, or is NULL. Textures go to the scratch
// folder "rigged", which becomes the actor's. The caller releases the notes.
json_t *rigged(lk_actor *actor, const char *const *scans, lk_rigging_options options);

// From text such as "jawOpen=0.5 AU12 head.y_deg=20". A name alone is 1.
__attribute__((format(printf, 2, 3))) lk_actor_pose rigged_pose(const lk_actor *actor, const char *format,
                                                                ...);

// The posed vertices, with one spare, released with free().
lk_vec3 *rigged_vertices(const lk_actor *actor, lk_actor_pose pose);

// What rays find of an eye, in a pose that does not turn the head.
typedef struct {
    float cut_mm;    // how far the eyeball stands out of any skin that is clear of it at rest
    float shown_mm2; // of the eyeball, from straight ahead
    float gaps_mm2;  // through which the inside of the head shows, from ahead and from the sides
} eye_sight;

// Without `look`, only the cut is measured.
eye_sight rigged_eye(const lk_actor *actor, int eye, lk_actor_pose pose, bool look);
