#include "core/landmarks.h"

#include <stdlib.h>
#include <strings.h>

const char *const lk_landmark_names[LK_LANDMARK_COUNT] = {
    [LK_MARK_RIGHT_TEMPLE] = "right_temple",
    [LK_MARK_LEFT_TEMPLE] = "left_temple",
    [LK_MARK_RIGHT_BROW] = "right_brow",
    [LK_MARK_LEFT_BROW] = "left_brow",
    [LK_MARK_CHIN] = "chin",
    [LK_MARK_RIGHT_BROW_OUTER] = "right_brow_outer",
    [LK_MARK_RIGHT_BROW_INNER] = "right_brow_inner",
    [LK_MARK_LEFT_BROW_INNER] = "left_brow_inner",
    [LK_MARK_LEFT_BROW_OUTER] = "left_brow_outer",
    [LK_MARK_NOSE_BRIDGE] = "nose_bridge",
    [LK_MARK_NOSE_TIP] = "nose_tip",
    [LK_MARK_RIGHT_NOSTRIL] = "right_nostril",
    [LK_MARK_NOSE_BASE] = "nose_base",
    [LK_MARK_LEFT_NOSTRIL] = "left_nostril",
    [LK_MARK_RIGHT_EYE_OUTER] = "right_eye_outer",
    [LK_MARK_RIGHT_EYE_INNER] = "right_eye_inner",
    [LK_MARK_LEFT_EYE_INNER] = "left_eye_inner",
    [LK_MARK_LEFT_EYE_OUTER] = "left_eye_outer",
    [LK_MARK_MOUTH_RIGHT] = "mouth_right",
    [LK_MARK_UPPER_LIP_TOP] = "upper_lip_top",
    [LK_MARK_MOUTH_LEFT] = "mouth_left",
    [LK_MARK_LOWER_LIP_BOTTOM] = "lower_lip_bottom",
    [LK_MARK_UPPER_LIP_BOTTOM] = "upper_lip_bottom",
    [LK_MARK_LOWER_LIP_TOP] = "lower_lip_top",
};

int lk_landmark_find(const char *text) {
    for (int mark = 0; mark < LK_LANDMARK_COUNT; mark++)
        if (lk_landmark_names[mark] && !strcasecmp(text, lk_landmark_names[mark])) return mark;
    char *end;
    const long number = strtol(text, &end, 10);
    return end > text && !*end && number >= 0 && number < LK_LANDMARK_COUNT ? (int)number : -1;
}
