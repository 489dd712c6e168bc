// cli/studio/farm/local.h: runs a plan on this machine, each step as a process of its own.
#pragma once
#include "cli/studio/farm/plan.h"
#include "cli/studio/farm/room.h"
#include "core/job.h"

#include <limits.h>

typedef struct {
    lk_room room;         // a step that needs more memory than this runs alone
    bool yielding;        // as for a worker
    const char *logs;     // an existing folder, which gets each step's output
    double *seconds_left; // kept up to date, for the job's progress to read; 0 while there is no telling
    // Called as each step ends. `mishap` is NULL if it exited with 0, and otherwise says what became of it.
    void (*ended)(void *context, int step, const char *mishap);
    void *context;
} lk_local_options;

// Runs the steps that are not done. One that fails does not fail this. One that is killed beside others, as
// when memory runs out, is tried once more alone.
LK_MUST_CHECK lk_status lk_farm_plan_run(const lk_farm_plan *plan, const lk_local_options *options,
                                         const lk_job *job, lk_error *err);

// A file in `folder` for the step `name`, which holds no slash.
LK_MUST_CHECK lk_status lk_step_file(char out[PATH_MAX], const char *folder, const char *name,
                                     const char *extension, lk_error *err);
