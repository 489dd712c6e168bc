// reconstruct/actor/names.h: what an actor's expressions are called, and which of the artist's files correct
// them.
#pragma once
#include "core/actor.h"
#include "core/json.h"

#include <stdint.h>

// `given`, or if that is NULL the name of the folder of the scan at `path`.
LK_MUST_CHECK lk_status lk_expression_name(char out[LK_ACTOR_NAME_BYTES], const char *given, const char *path,
                                           lk_error *err);

// Mixes the files of `folder` that correct the shape `name` into `stamp`.
void lk_corrections_stamp(uint64_t *stamp, const char *folder, const char *name);

// Adds a line to `warnings` for each file of `folder` that looks like a correction, but names no scanned
// shape.
void lk_corrections_check(json_t *warnings, const char *folder, const lk_actor *actor);
