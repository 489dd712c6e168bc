// cli/studio/demo_shot/action.h: what the demo's actor, camera and passing ball do. Times are in frames.
#pragma once
#include "core/posing.h"

#define LK_DEMO_RATE 24.0
#define LK_DEMO_BALL_MM 44.0f // across

// Controls that the actor lacks are left out.
void lk_demo_pose(lk_actor_pose *out, const lk_actor *actor, float frame);

// Of a hand-held camera that looks along -Z at `face_mm`, and of the ball. In the stage frame.
lk_placement lk_demo_camera(lk_vec3 face_mm, float frame);
lk_vec3 lk_demo_ball_mm(lk_vec3 face_mm, float frame);
