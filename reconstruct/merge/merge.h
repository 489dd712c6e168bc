// reconstruct/merge/merge.h: scans of one face, turned between takes, as one scan.
#pragma once
#include "core/formats/scan.h"
#include "core/job.h"

// Writes the folder `scan_path`, whole or not at all, in the frame of the first of `count` scans, which are
// only read. `out` describes it, and its sources say how each scan fitted. Refuses a relief, a scan that is
// given twice, one that has another face or expression or overlaps no other, and an output that is, holds or
// lies in an input.
LK_MUST_CHECK lk_status lk_merge(lk_scan *out, const char *scan_path, const char *const *paths, int count,
                                 const lk_job *job, lk_error *err);
