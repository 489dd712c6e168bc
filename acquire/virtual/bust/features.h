// acquire/virtual/bust/features.h: lips, lids and folds, in relief on the head's large forms.
#pragma once
#include "acquire/virtual/bust/curve.h"

// Heights in the stage frame against the distance from the midline, in millimetres.
extern const lk_curve lk_upper_lip_border, lk_lip_seam, lk_lower_lip_border, lk_lash_line, lk_lid_crease;

// Slides a vertex of the left side toward the nearest sharp seam, so that more of them describe it.
lk_vec3 lk_features_gather(lk_vec3 p);

// Where the relief moves the point `p` on the left side of the head's implicit surface.
lk_vec3 lk_features_carve(lk_vec3 p);
