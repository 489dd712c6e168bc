// reconstruct/motion/settle.h: puts a moving subject's stereo surface where its first frames show it.
//
// Fringe frames are aligned across a change of lighting, and stereo magnifies what differs between two
// cameras' errors in that. Their key frames are of one moment and one lighting, so matching those gives the
// broad shape more surely. It also finds a small move toward the cameras, which neither sees by itself.
#pragma once
#include "reconstruct/motion/track.h"

// `tracks` has an entry for each camera, and holds the cameras that `range` was made with. Unless the
// subject is known to have `moved`, a change that is within the errors of finding it is not made.
LK_MUST_CHECK lk_status lk_settle_range(const lk_range_map *range, const lk_take *take,
                                        const lk_track *tracks, int camera, bool moved, const lk_job *job,
                                        lk_error *err);
