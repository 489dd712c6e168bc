// reconstruct/track/smooth.h: weighs each frame's picture against steady motion, so that noise does not
// jitter and what was hidden moves on smoothly.
#pragma once
#include "reconstruct/track/align.h"

typedef struct {
    lk_face_state state;
    float likeness, in_view; // as in lk_face_comparison
    float *evidence; // its equations: the right side, and then the matrix's lower half; NULL if the face was
                     // lost
} lk_face_frame;

// Keeps the aligner's equations, in place of any that the frame had.
LK_MUST_CHECK lk_status lk_face_frame_keep(lk_face_frame *frame, const lk_face_state *state,
                                           const lk_face_aligner *aligner, lk_error *err);

// Changes every frame's state. At least one has evidence, and all have one focal length, before and after.
LK_MUST_CHECK lk_status lk_face_frames_smooth(lk_face_frame *frames, int count, const lk_face_model *model,
                                              double frames_per_s, bool solve_focal, const lk_job *job,
                                              lk_error *err);
