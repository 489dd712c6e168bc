// reconstruct/actor/follow/bones.h: how the bones under an expression have moved. The neutral is upright
// and faces +Z.
#pragma once
#include "reconstruct/actor/follow/matches.h"

// The motion that brings the skull back to the neutral's: that which most of the skin over bone shares.
LK_MUST_CHECK lk_status lk_skull_motion(lk_pose *neutral_from_scan, const lk_matches *matches,
                                        const lk_template *head, lk_error *err);

// The jaw's swing from the neutral to the shape `moved_mm`, as the chin shows it.
lk_pose lk_jaw_motion(const lk_template *head, const lk_vec3 *moved_mm);

// 1 on the back of the skull, which no expression moves, and 0 on the face and neck.
float lk_cranium_share(const lk_template *head, lk_vec3 point_mm);

// How much of an expression the neutral's `point_mm` takes: 1 on the head, fading to 0 down the neck.
float lk_head_share(const lk_template *head, lk_vec3 point_mm);
