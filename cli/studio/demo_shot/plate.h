// cli/studio/demo_shot/plate.h: films an actor as a set would deliver it, and keeps the truth aside.
#pragma once
#include "cli/studio/demo_shot/action.h"
#include "core/job.h"
#include "core/output.h"

// What the set delivers. Frames count from 1.
#define LK_DEMO_PLATE "plate/####.png"
#define LK_DEMO_PROBE "probe.exr"
#define LK_DEMO_ROTO "roto.json"

// The truth: the plate before grain, the roto as pictures, and the head as the camera saw it.
#define LK_DEMO_CLEAN_PLATE "truth/plate/####.exr"
#define LK_DEMO_FRONT "truth/front/####.png"
#define LK_DEMO_TRUE_TRACK "truth/track.csv"
#define LK_DEMO_FOCAL_MM 65.0f
#define LK_DEMO_PROBE_TURN_DEG 20.0f
#define LK_DEMO_SHUTTER 0.5f

enum { LK_DEMO_SAMPLES = 32 };

// `actor` was read from a folder within `output`. The plate is half as wide again as it is high.
LK_MUST_CHECK lk_status lk_demo_film(const lk_output *output, const lk_actor *actor, int height_px,
                                     int frame_count, const char *version, const lk_job *job, lk_error *err);
