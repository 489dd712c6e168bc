// reconstruct/reconstruct.h: from a take's photographs to a scan.
#pragma once
#include "core/formats/scan.h"
#include "core/formats/take.h"
#include "core/job.h"
#include "reconstruct/check/verdict.h"
#include "reconstruct/surface/range.h"

lk_scan_settings lk_reconstruct_defaults(void);

// Writes the folder `scan_path`, whole or not at all: scan.json, mesh.ply, preview.png, report.html and each
// view's maps. `out` describes it. Refuses a take in which lk_check_take finds a fault.
LK_MUST_CHECK lk_status lk_reconstruct(lk_scan *out, const char *scan_path, const lk_take *take,
                                       const lk_scan_settings *settings, const lk_job *job, lk_error *err);

// What one scan of a performance hands to the next. A zeroed history is empty and safe to free.
typedef struct {
    int scans;
    lk_camera cameras[LK_MAX_CAMERAS]; // as corrected
    float epipolar_error_px[LK_MAX_CAMERAS];
    lk_range_map ranges[LK_MAX_CAMERAS];
} lk_history;

// As lk_reconstruct, for takes of one rig in turn. The first corrects the calibration for them all, so that
// the subject does not jump between scans, and each starts from the last one's surface. `verdict` comes with
// any dropped frames, and gains what the checks find.
LK_MUST_CHECK lk_status lk_reconstruct_next(lk_scan *out, lk_verdict *verdict, lk_history *history,
                                            const char *scan_path, const lk_take *take,
                                            const lk_scan_settings *settings, const lk_job *job,
                                            lk_error *err);
void lk_history_free(lk_history *history);
