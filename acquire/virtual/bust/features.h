// acquire/virtual/bust/features.h: lips, lids and folds, in relief on the head's large forms.
#pragma once
#include "acquire/virtual/bust/curve.h"

#include <stdbool.h>

// Heights in the stage frame against the distance from the midline, in millimetres.
extern const lk_curve lk_upper_lip_border, lk_lip_seam, lk_lower_lip_border, lk_lash_line, lk_lid_crease;

extern const lk_curve lk_nasolabial_fold; // that distance against the height

// A cross-section swept along a path, as seen from the front.
typedef struct {
    bool upright;         // the path gives x against y, and not y against x
    const lk_curve *path; // where the cross-section has its 0
    lk_curve strength;    // along the path
    lk_curve section;     // millimetres forward, against millimetres above the path or outside it
} lk_fold;

// Millimetres forward, at a point of the left side.
float lk_fold_relief(const lk_fold *f, lk_vec3 p);

// Slides a vertex of the left side toward the nearest sharp seam, so that more of them describe it.
lk_vec3 lk_features_gather(lk_vec3 p);

// Where the relief moves the point `p` on the left side of the head's implicit surface.
lk_vec3 lk_features_carve(lk_vec3 p);
