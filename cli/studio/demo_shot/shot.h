// cli/studio/demo_shot/shot.h: the built-in bust is scanned, filmed, and has its face replaced by its own
// actor.
#pragma once
#include "cli/studio/demo_shot/score.h"

// The folders and files within the demo's own.
#define LK_DEMO_ACTOR "actor"
#define LK_DEMO_SHOT "shot"
#define LK_DEMO_RESULT "result/####.png"
#define LK_DEMO_COMPARISON "comparison.png"

enum { LK_DEMO_SHOT_HEIGHT_PX = 400, LK_DEMO_SHOT_FRAMES = 24, LK_DEMO_SHOT_MAX_FRAMES = 240 };

// All are borrowed.
typedef struct {
    const char *actor; // in place of the bust's, or NULL
    int height_px;     // of the plate
    int frame_count;
    const char *version;
} lk_demo_shot_order;

typedef struct {
    lk_track_errors track;
    lk_layer_errors layer;
    float focal_mm, true_focal_mm, probe_turn_deg, true_probe_turn_deg;
} lk_demo_shot_figures;

// Writes `folder`, whole or not at all, replacing only an earlier demo.
LK_MUST_CHECK lk_status lk_demo_shot(lk_demo_shot_figures *out, const char *folder,
                                     const lk_demo_shot_order *order, const lk_job *job, lk_error *err);
