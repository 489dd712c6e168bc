// cli/studio/demo_shot/score.h: a track and a rendered face, against a truth that is known.
#pragma once
#include "core/actor.h"
#include "core/job.h"

typedef struct {
    float rms_deg, worst_deg; // the angle between the two heads, over the frames
    float all_rms,
        used_rms; // of the weights: of every control that is solved, and of those that the truth moves
    int control_count, used_count;
} lk_track_errors;

// Both are animations that start together, before cameras that face the same way.
LK_MUST_CHECK lk_status lk_track_score(lk_track_errors *out, const lk_actor *actor, const char *truth,
                                       const char *tracked, int frame_count, double frames_per_s,
                                       lk_error *err);

enum { LK_SHOWN_PLATE, LK_SHOWN_RESULT, LK_SHOWN_LAYER, LK_SHOWN_CLEAN, LK_SHOWN_FRONT, LK_SHOWN_COUNT };

// Footage of one size, from frame 1: the plate, the composite, the rendered face, the plate before grain, and
// a matte of what is in front.
typedef struct {
    char names[LK_SHOWN_COUNT][PATH_MAX];
} lk_shot_pictures;

// The layer's PSNR against the clean plate, in 8-bit sRGB, where it is opaque and nothing is in front.
typedef struct {
    float psnr_db, worst_psnr_db; // over the shot, and in one frame
} lk_layer_errors;

// Also writes a PNG of a few frames side by side, at `picture`.
LK_MUST_CHECK lk_status lk_layer_score(lk_layer_errors *out, const char *picture,
                                       const lk_shot_pictures *pictures, int frame_count, const lk_job *job,
                                       lk_error *err);
