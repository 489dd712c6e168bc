// reconstruct/actor/follow/follow.h: puts a scanned expression into the neutral's topology, by following the
// skin itself. docs/expressions.md says how.
#pragma once
#include "core/actor.h"
#include "core/geometry/pose.h"
#include "reconstruct/actor/source/source.h"

// The neutral's skin, as small pictures around the mesh's vertices and between them.
typedef struct lk_follower lk_follower;

// One expression, for the template's own vertices and triangles. Zeroed, it is empty and safe to free.
typedef struct {
    lk_pose neutral_from_scan; // takes out the head's motion
    lk_vec3 *positions_mm;     // the shape, in the neutral's frame, with one spare as lk_mesh has
    // The same, for maps to be baked on. It differs where the shape is held back from the scan: by an
    // artist's mask, and on shoulders that did not move with the head.
    lk_vec3 *skin_mm;
    float
        *matched; // for each vertex: 1 where its pores were found, down to 0 where it follows its neighbours
    // Three for each triangle, in the neutral's frame: how far along the surface the skin at the middle of
    // the edge from corner k to corner k + 1 lies from where `skin_mm` puts it. Between them it is quadratic,
    // so a point with the corners' shares b slips by the sum of 4 b[k] b[k + 1] slips_mm[k].
    lk_vec3 *slips_mm;
    float matched_share; // of the skin that the neutral's scan saw and this one could see
    bool has_landmarks, has_mask, is_replaced; // the corrections that were used
} lk_followed;

// Zeroed, these are the defaults. All are borrowed.
typedef struct {
    const lk_followed *start; // the frame before, in a sequence
    const char *corrections;  // a folder that may hold NAME.json, NAME.png and NAME.obj; it need not exist
    const char *name;
} lk_follow_options;

// Borrows `actor`, whose template must not change or move; shapes and props may be added. `neutral` is its
// scan, which may be closed afterwards, or NULL to use the actor's stored albedo and displacement.
LK_MUST_CHECK lk_status lk_follower_create(lk_follower **out, const lk_actor *actor, lk_actor_source *neutral,
                                           const lk_job *job, lk_error *err);
void lk_follower_free(lk_follower *follower); // NULL is fine

// Fails with LK_BAD_INPUT if the scan does not show the neutral's skin. After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_follow(lk_followed *out, const lk_follower *follower, lk_actor_source *expression,
                                  const lk_follow_options *options, const lk_job *job, lk_error *err);
void lk_followed_free(lk_followed *followed);
