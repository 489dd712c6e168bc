// calib/cameras/judge.h: whether solved cameras are fit to use, and what to shoot next if not.
#pragma once
#include "calib/cameras/review.h"

// Fails, with advice, if they are not.
LK_MUST_CHECK lk_status lk_judge_cameras(const lk_review *review, const lk_model *model,
                                         const lk_sightings *sightings, lk_error *err);

typedef void lk_judge_listener(void *context, const char *warning);

// Tells of each lesser weakness, and of each photograph that was not used as it was meant to be.
void lk_judge_warn(lk_judge_listener *listener, void *context, const lk_review *review, const lk_model *model,
                   const lk_sightings *sightings);
