// reconstruct/actor/fit/gaps.h: the gaps between a head's lids and its lips, as its landmarks ring them.
#pragma once
#include "core/landmarks.h"

// The eyes are in the order of their regions and their joints.
typedef enum { LK_GAP_LEFT_EYE, LK_GAP_RIGHT_EYE, LK_MOUTH, LK_GAP_COUNT } lk_gap;

enum { LK_UPPER, LK_LOWER }; // lid, lip or jaw

// The landmarks round a gap run from its corner at -X along the top, and back along the bottom.
static const int lk_gap_first_mark[LK_GAP_COUNT] = {42, 36, 60}, lk_gap_mark_count[LK_GAP_COUNT] = {6, 6, 8};

static inline lk_vec3 lk_gap_centre_mm(const lk_template *head, lk_gap gap) {
    lk_vec3 sum = {0};
    for (int i = 0; i < lk_gap_mark_count[gap]; i++)
        sum = lk_add(sum, lk_mark_mm(head, lk_gap_first_mark[gap] + i));
    return lk_scale(sum, 1 / (float)lk_gap_mark_count[gap]);
}
