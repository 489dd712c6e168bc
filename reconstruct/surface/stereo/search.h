// reconstruct/surface/stereo/search.h: finds each pixel's match along its epipolar line, with no first guess.
#pragma once
#include "reconstruct/surface/stereo/signature.h"

// Gives a depth, good to about half a pixel of disparity, to each pixel of `depth_mm` (on `own`'s grid)
// that has one clear match in `other`. `fit` says how well each matched, from 0 to 1, so that a search in
// a further camera replaces only what it matches better; both start at 0. Cameras that cannot be
// rectified, such as one behind the other, give none.
LK_MUST_CHECK lk_status lk_stereo_search(const lk_image *depth_mm, const lk_image *fit,
                                         const lk_signatures *own, const lk_signatures *other,
                                         const lk_job *job, lk_error *err);
