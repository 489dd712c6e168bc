// acquire/virtual/bust/ear.h: the left ear, lofted through concentric contours.
#pragma once
#include "acquire/virtual/bust/head.h"

// `around` runs from 0 to 1, starting in front of the lobe and going up the front, over the top and down
// the back. `inward` runs from 0, where the ear leaves the head, up its back and over the rim, to 1 on the
// floor of the concha.
lk_vec3 lk_ear_point(const lk_head *head, float around, float inward);
