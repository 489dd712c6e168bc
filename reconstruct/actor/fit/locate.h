// reconstruct/actor/fit/locate.h: finds a face on a surface, whichever way it is turned.
#pragma once
#include "core/actor.h"
#include "reconstruct/actor/fit/patch.h"
#include "reconstruct/actor/fit/pins.h"

// Whole faces have measured up to 0.26, half of one 0.58, and an egg 0.74.
#define LK_MOST_MISFIT 0.5f

// The best place for the face of `head`, within a third of its size. Three pins or more that are far apart
// decide where the search begins. `pins` may be NULL.
LK_MUST_CHECK lk_status lk_face_locate(lk_whereabouts *out, const lk_template *head,
                                       const lk_fit_surface *surface, const lk_pins *pins, const lk_job *job,
                                       lk_error *err);
