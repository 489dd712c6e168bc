// core/formats/known_keys.h: objects of scenes and graphs, in which a stray key is a mistake.
#pragma once
#include "core/json.h"

enum { LK_NAMES_BYTES = 1024 };

// Fails unless `object` is one, and each of its keys is "description" or among `names`, which ends with NULL.
LK_MUST_CHECK lk_status lk_json_known_keys(lk_json object, const char *const *names, lk_error *err);

// Adds to a list of names for a message, as far as there is room.
void lk_names_add(char list[LK_NAMES_BYTES], const char *name);
