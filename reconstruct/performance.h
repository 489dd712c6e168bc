// reconstruct/performance.h: a scan for each cycle of a take whose lightings repeat.
#pragma once
#include "reconstruct/reconstruct.h"

#define LK_PERFORMANCE_MANIFEST "performance.json"
#define LK_PERFORMANCE_FORMAT "likeness-performance"
#define LK_PERFORMANCE_VERSION 1

// 1 for an ordinary take.
int lk_take_cycle_count(const lk_take *take);

// One cycle's frames, with its own dark frames or else all of them, as a take that borrows from `take`. It
// has none at all if no lit frame has that number. The caller frees only `out->frames`.
LK_MUST_CHECK lk_status lk_take_cycle(lk_take *out, const lk_take *take, int cycle, lk_error *err);

// Writes the folder `path`: a scan named by each cycle's number, and performance.json. A cycle whose
// photographs are at fault is left out, and listed there with the cause; but then an earlier performance is
// not replaced. If none is sound, nothing is written. The caller releases `manifest`, which is what
// performance.json holds.
LK_MUST_CHECK lk_status lk_reconstruct_performance(json_t **manifest, const char *path, const lk_take *take,
                                                   const lk_scan_settings *settings, const lk_job *job,
                                                   lk_error *err);
