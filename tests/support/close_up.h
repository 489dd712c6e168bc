// tests/support/close_up.h: tiny takes of a grey ball on the virtual stage, read back as any session is.
#pragma once
#include "acquire/virtual/stage.h"

enum { CLOSE_UP_SIDE = 40 };

// One camera, on 10 mm of the front of the ball, which has a radius of 100 mm and touches the origin.
lk_virtual_options close_up(void);

// Each writes the scratch folder "session". `truth` may be NULL.
lk_status close_up_shoot_ball(lk_virtual_truth *truth, const lk_virtual_options *options, const lk_job *with,
                              lk_error *err);
lk_take close_up_shoot_on(int threads, const lk_virtual_options *options);
lk_take close_up_shoot(const lk_virtual_options *options);
lk_take close_up_shoot_truth(lk_virtual_truth *truth, const lk_virtual_options *options);

lk_image close_up_develop(const lk_take *take, int frame);

// The middle of a frame at exposure 1, through one row of the colour matrix.
double close_up_measure(const lk_take *take, int frame, int channel);

// The centre of a frame's green light.
lk_vec2 close_up_centroid(const lk_take *take, int frame);
