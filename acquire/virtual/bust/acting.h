// acquire/virtual/bust/acting.h: poses the bust on the template's topology, and gives it eyes and a mouth.
#pragma once
#include "acquire/virtual/bust/bust.h"
#include "acquire/virtual/bust/shape.h"

// `bust` has the sculpt's triangles and has been painted. The caller frees it, after a failure too.
LK_MUST_CHECK lk_status lk_bust_act(lk_asset *bust, const lk_sculpt *sculpt, const lk_action_units *units,
                                    const lk_job *job, lk_error *err);
