// acquire/virtual/bust/asymmetry.h: no real face is its own mirror image.
#pragma once
#include "core/geometry/vector.h"

// Moves a point of the symmetric bust by a millimetre or so.
lk_vec3 lk_bust_lopside(lk_vec3 p);
