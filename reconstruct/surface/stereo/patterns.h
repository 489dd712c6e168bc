// reconstruct/surface/stereo/patterns.h: the frames that a take's cameras are matched on. They are the
// projector's if two cameras have fringes, and otherwise those lit by the stage.
#pragma once
#include "reconstruct/surface/stereo/signature.h"

typedef struct {
    bool projected;
    bool has_camera[LK_MAX_CAMERAS];
    int count;                                         // 0 if the take gives no stereo
    const lk_frame *examples[LK_SIGNATURE_MAX_LENGTH]; // one camera's frame of each
} lk_patterns;

// Fails if a camera with fringes lacks a pattern that another has.
LK_MUST_CHECK lk_status lk_patterns_choose(lk_patterns *out, const lk_take *take, lk_error *err);

// A camera's frame of a pattern: the cross-polarised one if there is a choice, since highlights move
// between views. NULL if it has none.
const lk_frame *lk_patterns_frame(const lk_take *take, int camera, const lk_frame *example);
