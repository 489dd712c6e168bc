#include "cli/studio/farm/local.h"

#include "cli/studio/farm/worker.h"
#include "core/clock.h"
#include "core/file.h"
#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#define NAP_S 0.01
#define REPORT_EVERY_S 0.25
#define SETTLED_SHARE 0.02 // before this much is done, the pace is mostly that of getting started

enum { LONGEST_STEM = 180 };

typedef struct {
    enum { WAITING, CHOSEN, RUNNING, ENDED } phase;
    pid_t id;
    int log;
    bool had_company, wants_solitude;
    double done; // from 0 to 1
} task;

typedef struct {
    const lk_farm_plan *plan;
    const lk_local_options *options;
    task *tasks;
    int total, ended, running, nothing; // the last is /dev/null
    double start_s;
} run;

lk_status lk_step_file(char out[PATH_MAX], const char *folder, const char *name, const char *extension,
                       lk_error *err) {
    if (strlen(name) <= LONGEST_STEM) return lk_path_format(out, err, "%s/%s.%s", folder, name, extension);
    return lk_path_format(out, err, "%s/%.*s-%016llx.%s", folder, LONGEST_STEM, name,
                          (unsigned long long)XXH3_64bits(name, strlen(name)), extension);
}

static bool is_ready(const run *r, int index) {
    const lk_farm_step *step = &r->plan->steps[index];
    bool ready = r->tasks[index].phase == WAITING;
    for (int i = 0; ready && i < step->need_count; i++) ready = r->tasks[step->needs[i]].phase == ENDED;
    return ready;
}

static double memory_wanted(const run *r, int index) {
    return r->tasks[index].wants_solitude ? INFINITY : r->plan->steps[index].cost.memory_bytes;
}

// Marks the steps to start, and gives the work of all that will then be running.
static double choose(run *r) {
    const lk_room *room = &r->options->room;
    int count = 0;
    double bytes = 0, work_s = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < r->plan->count; i++) {
            task *t = &r->tasks[i];
            const bool fits =
                !count || (count < room->cores && bytes + memory_wanted(r, i) < room->memory_bytes);
            if (pass ? !fits || !is_ready(r, i) : t->phase != RUNNING) continue;
            if (pass) t->phase = CHOSEN;
            count++, bytes += memory_wanted(r, i), work_s += r->plan->steps[i].cost.cpu_s;
        }
    for (int i = 0; i < r->plan->count; i++)
        r->tasks[i].had_company |= count > 1 && (r->tasks[i].phase == CHOSEN || r->tasks[i].phase == RUNNING);
    return work_s;
}

// Threads go by the share of the work, so that a long step is not left with one when the short ones end.
static lk_status start(run *r, int index, double work_s, lk_error *err) {
    const lk_farm_step *step = &r->plan->steps[index];
    task *t = &r->tasks[index];
    char path[PATH_MAX];
    lk_status status = lk_step_file(path, r->options->logs, step->name, "log", err);
    if (status) return status;
    t->log = open(path, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (t->log < 0) return lk_fail(err, LK_IO_FAILED, "%s: cannot be written: %s", path, strerror(errno));
    const int threads = (int)fmax(1, ceil(r->options->room.cores * step->cost.cpu_s / work_s - 0.25));
    status =
        lk_worker_start(&t->id, &step->command,
                        &(lk_worker_options){r->nothing, t->log, t->log, threads, r->options->yielding}, err);
    if (status)
        (void)close(t->log);
    else
        t->phase = RUNNING, r->running++;
    return status;
}

static void finish(run *r, int index, int fate) {
    task *t = &r->tasks[index];
    char line[512];
    lk_error mishap;
    lk_worker_last_line(line, sizeof line, t->log);
    (void)close(t->log);
    r->running--;
    const bool killed = WIFSIGNALED(fate) && WTERMSIG(fate) == SIGKILL;
    if (killed && t->had_company) {
        *t = (task){.wants_solitude = true};
        return;
    }
    t->phase = ENDED, t->done = 1, r->ended++;
    if (killed)
        lk_error_set(&mishap, "it was killed, perhaps for want of memory");
    else if (WIFSIGNALED(fate))
        lk_error_set(&mishap, "it ended with the signal \"%s\"", strsignal(WTERMSIG(fate)));
    else
        lk_error_set(&mishap, "it exited with status %d: %s", WEXITSTATUS(fate), line);
    r->options->ended(r->options->context, index, fate ? mishap.message : NULL);
}

static bool reap(run *r) {
    bool any = false;
    for (int i = 0; i < r->plan->count; i++) {
        int fate = 0;
        if (r->tasks[i].phase == RUNNING && waitpid(r->tasks[i].id, &fate, WNOHANG))
            finish(r, i, fate), any = true;
    }
    return any;
}

// A step's log has a line that begins with a percentage for each stage of its work.
static void read_progress(task *t) {
    char line[256], *end;
    lk_worker_last_line(line, sizeof line, t->log);
    const double percent = strtod(line, &end);
    if (end != line && *end == '%') t->done = fmin(fmax(t->done, percent / 100), 1);
}

static lk_status report(run *r, const lk_job *job, lk_error *err) {
    double all_s = 0, done_s = 0;
    const char *first = NULL;
    for (int i = 0; i < r->plan->count; i++) {
        const lk_farm_step *step = &r->plan->steps[i];
        if (r->tasks[i].phase == RUNNING) read_progress(&r->tasks[i]), first = first ? first : step->name;
        if (!step->done) all_s += step->cost.cpu_s, done_s += step->cost.cpu_s * r->tasks[i].done;
    }
    const double done = all_s > 0 ? done_s / all_s : 0;
    *r->options->seconds_left = done > SETTLED_SHARE ? (lk_clock_s() - r->start_s) * (1 - done) / done : 0;
    lk_error text;
    lk_error_set(
        &text, r->running > 1 ? "%d of %d steps done; at %.40s and %d more" : "%d of %d steps done; at %.40s",
        r->ended, r->total, first ? first : "", r->running - 1);
    return lk_job_step(job, text.message, done, err);
}

static void stop_all(const run *r) {
    for (const task *t = r->tasks; t < r->tasks + r->plan->count; t++)
        if (t->phase == RUNNING) (void)kill(t->id, SIGTERM);
    for (const task *t = r->tasks; t < r->tasks + r->plan->count; t++)
        if (t->phase == RUNNING) (void)waitpid(t->id, NULL, 0), (void)close(t->log);
}

lk_status lk_farm_plan_run(const lk_farm_plan *plan, const lk_local_options *options, const lk_job *job,
                           lk_error *err) {
    run r = {.plan = plan, .options = options, .start_s = lk_clock_s()};
    lk_status status = LK_ALLOCATE(r.tasks, plan->count, err);
    if (status) return status;
    (void)signal(SIGCHLD, SIG_DFL); // ignored, as a parent may leave it, the children's statuses are lost
    r.nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    for (int i = 0; i < plan->count; i++)
        r.tasks[i].phase = plan->steps[i].done ? ENDED : WAITING, r.total += !plan->steps[i].done;
    while (r.ended < r.total) {
        const double work_s = choose(&r);
        for (int i = 0; i < plan->count; i++)
            if (r.tasks[i].phase == CHOSEN) LK_TRY(start(&r, i, work_s, err));
        LK_TRY(report(&r, job, err));
        for (const double until_s = lk_clock_s() + REPORT_EVERY_S; lk_clock_s() < until_s;) {
            lk_clock_sleep(NAP_S);
            LK_TRY(lk_job_check(job, err)); // first, since Ctrl-C reaches the steps too
            if (reap(&r)) break;
        }
    }
done:
    stop_all(&r);
    if (r.nothing >= 0) (void)close(r.nothing);
    free(r.tasks);
    return status;
}
