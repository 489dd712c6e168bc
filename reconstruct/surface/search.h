// reconstruct/surface/search.h: finds each pixel's match along its epipolar line, with no first guess.
#pragma once
#include "reconstruct/surface/signature.h"

// Gives a depth, good to about half a pixel of disparity, to each pixel of `depth_mm` (on `own`'s grid)
// that is still 0 and has one clear match in `other`. Cameras that cannot be rectified, such as one
// behind the other, give none.
LK_MUST_CHECK lk_status lk_stereo_search(const lk_image *depth_mm, const lk_signatures *own,
                                         const lk_signatures *other, const lk_job *job, lk_error *err);
