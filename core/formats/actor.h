// core/formats/actor.h: an actor's folder. docs/actor.md describes it.
#pragma once
#include "core/actor.h"
#include "core/json.h"
#include "core/output.h"

#define LK_ACTOR_MANIFEST "actor.json"
#define LK_ACTOR_FORMAT "likeness-actor"
#define LK_ACTOR_CORRECTIONS "corrections" // the artist's own folder within it
#define LK_ACTOR_NEUTRAL "neutral"

// Whether `path` is an actor.json, or a folder with one.
bool lk_is_actor(const char *path);

// All but the maps and textures. `notes` is an object whose keys join actor.json's, or NULL; it is borrowed.
LK_MUST_CHECK lk_status lk_actor_write(const lk_output *output, const lk_actor *actor, json_t *notes,
                                       lk_error *err);

// `path` is an actor.json, or its folder. Every index is in range and every number finite. After a failure
// `out` is empty.
LK_MUST_CHECK lk_status lk_actor_read(lk_actor *out, const char *path, lk_error *err);

// FOLDER/maps/NAME/MAP, or FOLDER/maps/MAP for the neutral, which is expression -1. A texture's reader and
// writer add the tile and ".exr".
LK_MUST_CHECK lk_status lk_actor_map_stem(char out[PATH_MAX], const lk_actor *actor, int expression,
                                          lk_baked map, lk_error *err);
