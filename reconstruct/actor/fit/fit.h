// reconstruct/actor/fit/fit.h: fits a template to the neutral scan.
#pragma once
#include "reconstruct/actor/fit/pins.h"

// Moves the vertices of a new actor's head, which is at life size and faces +Z, and fills in `seen`. `pins`
// may be NULL. Fails if the scan shows no face.
LK_MUST_CHECK lk_status lk_actor_fit(lk_actor *actor, const lk_actor_source *neutral, const lk_pins *pins,
                                     const lk_job *job, lk_error *err);
