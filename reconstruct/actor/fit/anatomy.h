// reconstruct/actor/fit/anatomy.h: what the 68 landmarks say of a head.
#pragma once
#include "core/actor.h"

enum {
    LK_MARK_CHIN = 8,
    LK_MARK_NOSE_BRIDGE = 27,
    LK_MARK_NOSE_TIP = 30,
    LK_MARK_NOSE_BASE = 33,
    LK_MARK_RIGHT_EYE_OUTER = 36,
    LK_MARK_LEFT_EYE_OUTER = 45,
    LK_MARK_MOUTH_RIGHT = 48,
    LK_MARK_MOUTH_LEFT = 54,
};

typedef enum { LK_RIGHT_EYE, LK_LEFT_EYE, LK_MOUTH, LK_GAP_COUNT } lk_gap;

// The landmarks round a gap run from its corner at -X along the top, and back along the bottom.
static const int lk_gap_first_mark[LK_GAP_COUNT] = {36, 42, 60}, lk_gap_mark_count[LK_GAP_COUNT] = {6, 6, 8};

static inline lk_vec3 lk_mark_mm(const lk_template *head, int mark) {
    return head->polygons.mesh.positions_mm[head->landmarks[mark]];
}

static inline lk_vec3 lk_gap_centre_mm(const lk_template *head, lk_gap gap) {
    lk_vec3 sum = {0};
    for (int i = 0; i < lk_gap_mark_count[gap]; i++)
        sum = lk_add(sum, lk_mark_mm(head, lk_gap_first_mark[gap] + i));
    return lk_scale(sum, 1 / (float)lk_gap_mark_count[gap]);
}

static inline lk_vec3 lk_lowest(lk_vec3 a, lk_vec3 b) {
    return (lk_vec3){lk_min(a.x, b.x), lk_min(a.y, b.y), lk_min(a.z, b.z)};
}
static inline lk_vec3 lk_highest(lk_vec3 a, lk_vec3 b) {
    return (lk_vec3){lk_max(a.x, b.x), lk_max(a.y, b.y), lk_max(a.z, b.z)};
}
