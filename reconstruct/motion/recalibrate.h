// reconstruct/motion/recalibrate.h: measures each camera's epipolar error from the take, and corrects it.
//
// Fringes still match, roughly, across a small error. With that depth the cameras' textures can be
// compared, which says how far off the epipolar lines are.
#pragma once
#include "reconstruct/motion/track.h"
#include "reconstruct/surface/range.h"

// `tracks` and `ranges` have an entry for each camera, and the take's frames are aligned already. The first
// camera with a depth stays fixed; each other is compared with the nearest one that is settled, and changed
// in the take if its error is worth it. `errors_px` gets 0 where none could be measured. Fails if
// a camera is plainly too far out to measure.
LK_MUST_CHECK lk_status lk_recalibrate(float *errors_px, const lk_take *take, const lk_track *tracks,
                                       const lk_range_map *ranges, const lk_job *job, lk_error *err);
