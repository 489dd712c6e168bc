// acquire/virtual/bust/nose.h: the nose. Points are on the left side, in the stage frame.
#pragma once
#include "core/geometry/vector.h"

// The signed distance from `p` to a face with its nose, given that to the face without.
float lk_nose_join(float face_distance_mm, lk_vec3 p);

// For a point of that surface: 1 in the middle of a nostril, and 0 outside it.
float lk_nose_nostril(lk_vec3 p);

// For a point of the finished surface: 1 deep in a nostril, and 0 outside it.
float lk_nose_inside(lk_vec3 p);
