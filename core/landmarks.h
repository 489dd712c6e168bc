// core/landmarks.h: the landmarks that have names. Left and right are the sitter's.
#pragma once
#include "core/actor.h"

enum {
    LK_MARK_RIGHT_TEMPLE = 0,
    LK_MARK_LEFT_TEMPLE = 16,
    LK_MARK_RIGHT_BROW = 19,
    LK_MARK_LEFT_BROW = 24,
    LK_MARK_CHIN = 8,
    LK_MARK_RIGHT_BROW_OUTER = 17,
    LK_MARK_RIGHT_BROW_INNER = 21,
    LK_MARK_LEFT_BROW_INNER = 22,
    LK_MARK_LEFT_BROW_OUTER = 26,
    LK_MARK_NOSE_BRIDGE = 27,
    LK_MARK_NOSE_TIP = 30,
    LK_MARK_RIGHT_NOSTRIL = 31,
    LK_MARK_NOSE_BASE = 33,
    LK_MARK_LEFT_NOSTRIL = 35,
    LK_MARK_RIGHT_EYE_OUTER = 36,
    LK_MARK_RIGHT_EYE_INNER = 39,
    LK_MARK_LEFT_EYE_INNER = 42,
    LK_MARK_LEFT_EYE_OUTER = 45,
    LK_MARK_MOUTH_RIGHT = 48,
    LK_MARK_UPPER_LIP_TOP = 51,
    LK_MARK_MOUTH_LEFT = 54,
    LK_MARK_LOWER_LIP_BOTTOM = 57,
    LK_MARK_UPPER_LIP_BOTTOM = 62,
    LK_MARK_LOWER_LIP_TOP = 66,
};

// By number; NULL for one with no name.
extern const char *const lk_landmark_names[LK_LANDMARK_COUNT];

// From a name in any letter case, or a number as text; -1 if it is neither.
int lk_landmark_find(const char *text);

static inline lk_vec3 lk_mark_mm(const lk_template *head, int mark) {
    return head->polygons.mesh.positions_mm[head->landmarks[mark]];
}
