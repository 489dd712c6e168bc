// acquire/virtual/bust/muscles.h: what each action unit does to the bust.
#pragma once
#include "acquire/virtual/bust/action_units.h"
#include "acquire/virtual/bust/jaw.h"
#include "acquire/virtual/bust/lids.h"

// The parts that turn or slide.
typedef struct {
    lk_jaw jaw;
    lk_lids lids[LK_FACE_SIDES];
    lk_vec2 gaze_deg; // to the left, and up
} lk_face_joints;

lk_face_joints lk_muscles_joints(const lk_action_units *units);

// How strongly `unit` acts on a side. One that cannot act on a side alone takes the stronger of the two.
float lk_muscles_strength(const lk_action_units *units, int side, int unit);

// How far the muscles move the point `p` of the shut-eyed sculpt, lids and jaw apart.
lk_vec3 lk_muscles_pull(const lk_action_units *units, lk_vec3 p, lk_rim_place rim);
