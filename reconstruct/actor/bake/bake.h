// reconstruct/actor/bake/bake.h: an actor's maps, from its scans. docs/maps.md says how.
#pragma once
#include "reconstruct/actor/follow/follow.h"

// What expressions are compared with.
typedef struct lk_baker lk_baker;

// Bakes the neutral's maps into the actor's folder, at its `map_size` and for its `tiles`, and sets its
// `scatter_radius_mm`. Borrows `actor`, whose template and maps must then stay as they are; shapes may be
// added, but no props. `neutral` may be closed afterwards. After a failure `out` is NULL.
LK_MUST_CHECK lk_status lk_baker_create(lk_baker **out, lk_actor *actor, lk_actor_source *neutral,
                                        const lk_job *job, lk_error *err);
void lk_baker_free(lk_baker *baker); // NULL is fine

// Bakes the maps of the actor's shape number `expression` from its scan, as differences from the neutral's.
LK_MUST_CHECK lk_status lk_bake_expression(const lk_baker *baker, int expression, const lk_followed *followed,
                                           lk_actor_source *source, const lk_job *job, lk_error *err);
