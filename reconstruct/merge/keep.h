// reconstruct/merge/keep.h: which parts of an aligned scan moved with the head.
#pragma once
#include "reconstruct/merge/bend.h"

// Sets each knot's `kept`. `agreement` has a value for each of the member's samples: 1 where it agrees with
// the placed scans, 0 where it differs from them, and NaN where they did not see it.
LK_MUST_CHECK lk_status lk_choose_kept(lk_bend *bend, const lk_member *member, const float *agreement,
                                       const lk_job *job, lk_error *err);
