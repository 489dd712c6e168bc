// reconstruct/actor/fit/parts.h: a template's materials as parts: which are baked, and what the rest look
// like.
#pragma once
#include "core/actor.h"
#include "core/formats/obj.h"

// `head` has its regions, and its faces have the materials of `obj`. Where one material covers both skin and
// loose pieces, the loose ones get parts of their own.
LK_MUST_CHECK lk_status lk_parts_find(lk_template *head, const lk_obj *obj, const char *path, lk_error *err);
