// reconstruct/check/bound.h: the rule that one frame is nowhere brighter than another. Broken over much of
// the subject, it shows a wrong label. Broken in a small patch, it shows a blink.
#pragma once
#include "reconstruct/check/survey.h"

// Of the subject. What shows of an iris is about a tenth of a percent of a head and neck.
static const float lk_widespread_percent = 6, lk_patch_percent = 0.05f;

// `dim` is at most `gain` times `bright`, give or take the share `slack`.
typedef struct {
    const lk_shot *dim, *bright;
    float gain, slack;
} lk_bound;

// Reports a breach against `blamed`, which is one of the two.
void lk_check_bound(lk_survey *survey, lk_shot *blamed, lk_bound b);

// The greatest share of any one light's level in `whole` that it has in `part`.
float lk_greatest_share(const lk_frame *part, const lk_frame *whole, const lk_rig *rig);

// How much of the subject has `values` above `least`. Movement leaves thin lines along edges, so a pixel
// counts only with its four neighbours.
float lk_percent_above(const lk_survey *survey, const lk_image *values, float least);
