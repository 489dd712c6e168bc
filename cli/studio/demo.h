// cli/studio/demo.h: the built-in bust, photographed on the virtual stage, reconstructed and rendered.
#pragma once
#include "acquire/plan/shots.h"
#include "core/formats/scan.h"
#include "core/job.h"
#include "core/output.h"

#define LK_DEMO_MANIFEST "demo.json"
#define LK_DEMO_FORMAT "likeness-demo"

// The folders and files within a demo's own.
#define LK_DEMO_SESSION "session"
#define LK_DEMO_SCAN "scan"
#define LK_DEMO_PORTRAIT "portrait.jpg"
#define LK_DEMO_PAGE "head.html"

enum { LK_DEMO_HEIGHT_PX = 1620, LK_DEMO_MIN_HEIGHT_PX = 150, LK_DEMO_MAX_HEIGHT_PX = 3888 };

// Writes `folder`, whole or not at all, replacing only an earlier demo. The photographs are `height_px`
// high and two thirds as wide. `out` describes the scan.
LK_MUST_CHECK lk_status lk_demo(lk_scan *out, const char *folder, int height_px, const lk_job *job,
                                lk_error *err);

// Writes a session of one take: the bust performing `shot`, or the still bust if that is NULL.
LK_MUST_CHECK lk_status lk_demo_photograph(const char *session, const lk_listed_shot *shot, int height_px,
                                           const lk_job *job, lk_error *err);

// Adds the manifest, and puts the folder in place.
LK_MUST_CHECK lk_status lk_demo_commit(lk_output *output, lk_error *err);
