// render/export/head/reduce.h: an actor with fewer triangles.
#pragma once
#include "core/actor.h"

// At most `budget` triangles between `whole`'s own vertices, which keep their order, UVs, shapes and joints.
// Seams stay shut, and clear parts are left out. It stops short of the budget only where seams leave nothing
// to collapse. After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_actor_reduce(lk_actor *out, const lk_actor *whole, size_t budget, lk_error *err);
