// reconstruct/actor/rig/solving.h: an actor's animation from a sequence of scans, one in memory at a time.
#pragma once
#include "core/job.h"
#include "core/json.h"

typedef struct {
    const char *actor, *output; // a folder, and the CSV file to write
    int input_count;
    char *const *inputs; // scans and performances, in order
    double frames_per_s;
} lk_solving_request;

// `report` becomes {"frames": [{"scan", "time_s", "residual_mm", "matched"}], "left_out": [causes]}, which
// the caller releases. A scan in which the actor cannot be found is left out, unless all are, which is a
// failure. An existing file is replaced only if it is such an animation.
LK_MUST_CHECK lk_status lk_solve_scans(json_t **report, const lk_solving_request *request, const lk_job *job,
                                       lk_error *err);
