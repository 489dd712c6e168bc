// reconstruct/motion/steady.h: a copy of a take in which the subject keeps still and the cameras are right.
#pragma once
#include "reconstruct/motion/track.h"
#include "reconstruct/surface/stereo/stereo.h"

// A zeroed one is empty and safe to free. It borrows from the original take, and must not move.
typedef struct {
    lk_take take;
    lk_adjustments adjustments;
    lk_track tracks[LK_MAX_CAMERAS];
    bool has_fringes, fringes_aligned;
    int bin[LK_MAX_CAMERAS]; // by which a draft's photographs were shrunk; otherwise 1
    // For each camera, in its pixels as shot: how far the subject moved, and the epipolar error found.
    float motion_px[LK_MAX_CAMERAS], epipolar_error_px[LK_MAX_CAMERAS];
} lk_steady_take;

// The copy, with nothing adjusted yet. A `draft` is shrunk to small photographs, and cameras to match.
LK_MUST_CHECK lk_status lk_steady_take_create(lk_steady_take *out, const lk_take *take, bool draft,
                                              const lk_job *job, lk_error *err);

// Aligns each camera's frames to its first, with the help of a `rough` surface for each camera. If those are
// empty and there are `patterns` to match, it makes them, for the caller to free, and corrects the
// calibration. They stay empty if the cameras do not match.
LK_MUST_CHECK lk_status lk_steady_take_align(lk_steady_take *steady, lk_range_map *rough,
                                             const lk_patterns *patterns, const lk_job *job, lk_error *err);

// Takes out of the final `ranges` what errors in aligning the fringes put there.
LK_MUST_CHECK lk_status lk_steady_take_settle(lk_steady_take *steady, const lk_range_map *ranges,
                                              const lk_job *job, lk_error *err);

// A camera as corrected, but on the pixel grid that it shot.
lk_rig_camera lk_steady_take_camera(const lk_steady_take *steady, const lk_take *original, int camera);
void lk_steady_take_free(lk_steady_take *steady);
