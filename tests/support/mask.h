// tests/support/mask.h: a painted, freckled mask as an actor: the cheapest thing that can be tracked.
#pragma once
#include "core/actor.h"

// It is life size and faces +Z. Its controls are "jawOpen", "mouthSmileLeft", "browInnerUp" and "cheekPuff".
// The caller releases it.
lk_actor mask_write(const char *folder);
