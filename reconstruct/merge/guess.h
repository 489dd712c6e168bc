// reconstruct/merge/guess.h: how one scan might lie on another, from no starting point.
#pragma once
#include "reconstruct/merge/member.h"

enum { LK_MOST_GUESSES = 6 };

// Poses that carry `moving` to within some degrees and millimetres of `fixed`, the best supported first. Most
// are wrong, and a head and its shoulders may give one each. The members' samples are equally spaced.
LK_MUST_CHECK lk_status lk_guess_poses(lk_pose guesses[LK_MOST_GUESSES], int *count, const lk_member *moving,
                                       const lk_member *fixed, const lk_job *job, lk_error *err);
