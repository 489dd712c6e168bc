// cli/studio/farm/slurm.h: hands a plan to Slurm, as a job array for each kind of step.
#pragma once
#include "cli/studio/farm/plan.h"
#include "core/job.h"

#include <sys/types.h>

enum { LK_SLURM_ARRAY_STEPS = 1000 }; // Slurm's own limit, unless a site has raised it

typedef struct {
    const char *logs; // a folder, which is made
    int threads;      // for each step; 0 is 1
    lk_words extra;   // for sbatch, after likeness's own and so in their place; borrowed
    bool wait;        // for the last array, which should be the last to end
} lk_slurm_options;

// A zeroed submission is empty and safe to free.
typedef struct {
    json_t *arrays; // {"job", "kind", "steps", "cpus", "memory_mb", "minutes"} for each
    pid_t waiter;   // sbatch, while it waits
} lk_submission;

// Submits the steps that are not done. If any array is refused, those before it are cancelled. The caller
// frees `out`, after a failure too.
LK_MUST_CHECK lk_status lk_slurm_submit(lk_submission *out, const lk_farm_plan *plan,
                                        const lk_slurm_options *options, lk_error *err);

// After a submission that asked to wait. `succeeded` is of the last array. Cancelling `job` leaves the jobs.
LK_MUST_CHECK lk_status lk_slurm_wait(bool *succeeded, lk_submission *submission, const lk_job *job,
                                      lk_error *err);
void lk_submission_free(lk_submission *submission);
