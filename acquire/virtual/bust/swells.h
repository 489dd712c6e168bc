// acquire/virtual/bust/swells.h: bone and muscle that show through the skin between the landmarks.
#pragma once
#include "core/geometry/vector.h"

// How far they lift the skin near `p`.
float lk_swells_height_mm(lk_vec3 p);
