// acquire/virtual/bust/landmarks.h: points that the skin passes through.
#pragma once
#include "core/geometry/vector.h"

// The left half, in the stage frame, before the swells, the nose, the ears and the relief of lips and lids.
extern const lk_vec3 lk_bust_landmarks_mm[];
extern const int lk_bust_landmark_count;
