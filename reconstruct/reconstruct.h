// reconstruct/reconstruct.h: from a take's photographs to a scan.
#pragma once
#include "core/formats/scan.h"
#include "core/formats/take.h"
#include "core/job.h"

lk_scan_settings lk_reconstruct_defaults(void);

// Writes the folder `scan_path`, whole or not at all: scan.json, mesh.ply, preview.png and each view's
// maps. `out` describes it.
LK_MUST_CHECK lk_status lk_reconstruct(lk_scan *out, const char *scan_path, const lk_take *take,
                                       const lk_scan_settings *settings, const lk_job *job, lk_error *err);
