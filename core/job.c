#include "core/job.h"

#include <omp.h>

int lk_job_threads(const lk_job *job) { return job->threads > 0 ? job->threads : omp_get_max_threads(); }

lk_status lk_job_check(const lk_job *job, lk_error *err) {
    return job->cancelled && atomic_load(job->cancelled) ? lk_fail(err, LK_CANCELLED, "interrupted") : LK_OK;
}

lk_status lk_job_step(const lk_job *job, const char *step, double done, lk_error *err) {
    const lk_status status = lk_job_check(job, err);
    if (!status && job->progress) job->progress(job->context, step, done);
    return status;
}

static void report_within(void *context, const char *step, double done) {
    const lk_job_stretch *part = context;
    part->whole->progress(part->whole->context, step, part->from + done * (part->to - part->from));
}

lk_job lk_job_within(lk_job_stretch *stretch) {
    lk_job job = *stretch->whole;
    if (job.progress) job.progress = report_within, job.context = stretch;
    return job;
}
