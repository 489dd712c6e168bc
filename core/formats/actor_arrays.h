// core/formats/actor_arrays.h: actor.bin, the arrays whose lengths actor.json gives.
#pragma once
#include "core/actor.h"

#include <stdio.h>

LK_MUST_CHECK lk_status lk_actor_arrays_write(const char *path, const lk_actor *actor, lk_error *err);

// Fills and checks the arrays of an actor that has room for them. `path` names the open `file` in messages.
LK_MUST_CHECK lk_status lk_actor_arrays_read(lk_actor *actor, FILE *file, const char *path, lk_error *err);
