// tests/support/performer.h: actors made straight from the performing bust's true shapes, with no
// photographs.
#pragma once
#include "acquire/plan/shots.h"
#include "core/actor.h"
#include "core/asset.h"

// A cmocka group's set-up and tear-down.
int performer_begin(void **state);
int performer_end(void **state);

const lk_shot_list *performer_shots(void);

// The bust in a shot of the default list, with plain skin. The template's vertices come first. The caller
// releases it.
lk_asset performer_pose(const char *shot);

// The default template in that shot, with no shapes. The caller releases it.
lk_actor performer_actor(const char *shot);

// Adds the shot as a scanned expression called `name`.
void performer_add(lk_actor *actor, const char *shot, const char *name);

// Writes a scan of the eyes and mouth from three cameras: the true mesh and albedo, with no noise.
void performer_scan(const char *folder, const lk_asset *bust);
