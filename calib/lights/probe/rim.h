// calib/lights/probe/rim.h: a mirror ball's outline in a lit room.
#pragma once
#include "calib/targets/ball_circles.h"
#include "calib/targets/ball_crop.h"

// `stack` holds photographs of `width` by `height`. `count` becomes the number of round things; if there are
// several, the largest that shows highlights is taken.
LK_MUST_CHECK lk_status lk_mirror_ball_find(lk_circle *out, int *count, const lk_stack *stack, int width,
                                            int height, lk_error *err);
