// render/export/pack_actor.h: an actor's shapes, joints, sliders and animation, as actor.js takes them.
#pragma once
#include "render/live/show.h"

#include <jansson.h>

// The show has an actor. `out` is NULL after a failure.
LK_MUST_CHECK lk_status lk_pack_actor(json_t **out, const lk_show *show, lk_error *err);
