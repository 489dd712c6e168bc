// core/job.h: threads, progress and cancellation, passed to every long call.
#pragma once
#include "core/error.h"

#include <stdatomic.h>

// A zeroed job uses every core, reports nothing and is never cancelled.
typedef struct {
    int threads; // 0: as many as OpenMP offers
    // Called on the thread that runs the job, as each step begins; `done` runs from 0 to 1.
    void (*progress)(void *context, const char *step, double done);
    void *context;
    const atomic_bool *cancelled; // optional; may be set from a signal handler or another thread
} lk_job;

// For work too small to share out, or done inside a parallel loop.
static const lk_job lk_one_thread = {.threads = 1};

// The same job with no progress, for a step whose own would run from 0 to 1 many times.
static inline lk_job lk_job_quiet(const lk_job *job) {
    return (lk_job){.threads = job->threads, .cancelled = job->cancelled};
}

// A step's stretch of the whole job's progress.
typedef struct {
    const lk_job *whole;
    double from, to;
} lk_job_stretch;

// Borrows `stretch`.
lk_job lk_job_within(lk_job_stretch *stretch);

// For `num_threads`, and for sizing per-thread scratch.
int lk_job_threads(const lk_job *job);

// Fails with LK_CANCELLED if the job should stop.
LK_MUST_CHECK lk_status lk_job_check(const lk_job *job, lk_error *err);

// The same, and otherwise reports that `step` begins.
LK_MUST_CHECK lk_status lk_job_step(const lk_job *job, const char *step, double done, lk_error *err);
