// render/tracker/quad.h: follows one quadrilateral of a picture into other frames. It is always matched with
// its look in the key frame, so that errors do not add up, until that look has changed too much.
#pragma once
#include "render/tracker/reel.h"

enum { LK_QUAD_LEVELS = 5 };

typedef struct {
    lk_vec2 corners[4]; // in order round it
} lk_quad_place;

bool lk_quad_is_convex(lk_quad_place place);

// Zeroed, it is empty and safe to free.
typedef struct {
    bool planar;        // it may change in perspective; otherwise it is a small patch, which barely does
    float usual_misfit; // one less the correlation, lately
    int level_count;
    lk_image key[LK_QUAD_LEVELS]; // its look, straightened, from fine to coarse
    lk_image recent;              // the finest, in the last frame that it was found in
    lk_image belief;              // of the coarsest: what was not covered then
} lk_quad_follower;

// From the frame that `reel` shows. `place` is convex. Free `out` after a failure too.
LK_MUST_CHECK lk_status lk_quad_follower_create(lk_quad_follower *out, const lk_reel *reel,
                                                lk_quad_place place, bool planar, const lk_job *job,
                                                lk_error *err);
void lk_quad_follower_free(lk_quad_follower *follower);

#define LK_LEAST_CONFIDENCE 0.3f

// `place` comes in as a guess, which may be out by `reach_px`. It stays as it is if `confidence`, from 0 to
// 1, is below LK_LEAST_CONFIDENCE.
LK_MUST_CHECK lk_status lk_quad_follow(lk_quad_place *place, float *confidence, lk_quad_follower *follower,
                                       const lk_reel *reel, float reach_px, const lk_job *job, lk_error *err);
