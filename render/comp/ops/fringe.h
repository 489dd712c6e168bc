// render/comp/ops/fringe.h: takes the screen's colour out of a keyed subject, by what the subject's own
// colour is nearby.
//
// A reddish subject hides some screen from the keyer, which leaves its soft edges olive; and a camera's
// sharpening and coarse chroma leave a rim of some third colour.
#pragma once
#include "render/comp/ops/backing.h"

// In place on step->out. `despill` and `edge_color` say how much of each remedy, from 0 to 1.
LK_MUST_CHECK lk_status lk_fringe_remove(lk_step *step, const lk_backing *backing, float despill,
                                         float edge_color, lk_error *err);
