#include "cli/countdown.h"

#include "core/clock.h"

#include <math.h>
#include <string.h>

static void show_time_left(void *context, const char *step, double done) {
    lk_countdown *clock = context;
    const lk_job *job = &clock->command->job;
    if (!clock->command->on_terminal && !strcmp(step, clock->last_step) && lk_clock_s() < clock->last_s + 30)
        return;
    clock->last_s = lk_clock_s();
    (void)snprintf(clock->last_step, sizeof clock->last_step, "%s", step);
    const double left_s = *clock->seconds_left;
    const bool hours = left_s > 5400, minutes = left_s > 100;
    char text[192];
    (void)snprintf(text, sizeof text, "%s; about %.*f %s left", step, hours,
                   hours     ? left_s / 3600
                   : minutes ? left_s / 60
                             : ceil(left_s),
                   hours     ? "h"
                   : minutes ? "min"
                             : "s");
    job->progress(job->context, left_s > 0 ? text : step, done);
}

lk_job lk_countdown_job(lk_countdown *clock) {
    lk_job job = clock->command->job;
    if (job.progress) job.progress = show_time_left, job.context = clock;
    return job;
}
