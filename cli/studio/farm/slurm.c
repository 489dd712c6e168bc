#include "cli/studio/farm/slurm.h"

#include "cli/studio/farm/worker.h"
#include "core/clock.h"
#include "core/file.h"
#include "core/json.h"
#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// A job that passes a limit is killed. A node may be slower than the machine that the estimates were made on,
// and shares its file server.
#define MEMORY_MARGIN 1.25
#define TIME_MARGIN 4
#define SPARE_MINUTES 5
#define PARALLEL_SHARE 0.8 // of a step's work, that more threads shorten
#define NAP_S 0.2

typedef struct {
    const lk_farm_plan *plan;
    const lk_slurm_options *options;
    char logs[2 * PATH_MAX]; // as a pattern for --output
    long *jobs;              // each step's array, or 0
    lk_submission *out;
} submitting;

// The steps from `first` to before `end` that are not done.
typedef struct {
    int first, end, count;
    lk_cost most;
} array;

static array next_array(const lk_farm_plan *plan, int first) {
    array a = {.first = first, .end = first};
    for (; a.end < plan->count && a.count < LK_SLURM_ARRAY_STEPS; a.end++) {
        const lk_farm_step *step = &plan->steps[a.end];
        if (strcmp(step->kind, plan->steps[first].kind) != 0) break;
        if (step->done) continue;
        a.count++;
        a.most = (lk_cost){fmax(a.most.cpu_s, step->cost.cpu_s),
                           fmax(a.most.memory_bytes, step->cost.memory_bytes)};
    }
    return a;
}

static lk_status write_script(FILE *script, const lk_farm_plan *plan, const array *a, lk_error *err) {
    (void)fputs("#!/bin/sh\n", script);
    const lk_status status = lk_shell_enter_folder(script, err);
    if (status) return status;
    (void)fputs("export OMP_NUM_THREADS=\"${SLURM_CPUS_PER_TASK:-1}\"\ncase $SLURM_ARRAY_TASK_ID in\n",
                script);
    for (int i = a->first, task = 0; i < a->end; i++) {
        if (plan->steps[i].done) continue;
        (void)fprintf(script, "%d) exec ", task++);
        lk_shell_command(script, &plan->steps[i].command);
        (void)fputs(" ;;\n", script);
    }
    (void)fputs("esac\nexit 1\n", script);
    return fflush(script) || fseek(script, 0, SEEK_SET)
               ? lk_fail(err, LK_IO_FAILED, "the job script cannot be written: %s", strerror(errno))
               : LK_OK;
}

static bool needs_job(const submitting *s, const array *a, long job) {
    for (const lk_farm_step *step = s->plan->steps + a->first; step < s->plan->steps + a->end; step++)
        for (int i = 0; !step->done && i < step->need_count; i++)
            if (s->jobs[step->needs[i]] == job) return true;
    return false;
}

static long job_of(const json_t *record) { return (long)json_integer_value(json_object_get(record, "job")); }

static void add_dependencies(lk_words *command, const submitting *s, const array *a) {
    char list[PATH_MAX] = "";
    for (size_t i = 0; i < json_array_size(s->out->arrays); i++) {
        const long job = job_of(json_array_get(s->out->arrays, i));
        if (needs_job(s, a, job))
            (void)snprintf(list + strlen(list), sizeof list - strlen(list), ":%ld", job);
    }
    if (*list) lk_words_add(command, "--dependency=afterany%s", list);
}

static json_t *describe(lk_words *command, const submitting *s, const array *a) {
    const char *kind = s->plan->steps[a->first].kind;
    const int cpus = s->options->threads ? s->options->threads : 1;
    const double wall_s = a->most.cpu_s * (1 - PARALLEL_SHARE + PARALLEL_SHARE / cpus);
    const json_int_t megabytes = (json_int_t)ceil(MEMORY_MARGIN * a->most.memory_bytes / (1 << 20));
    const json_int_t minutes = SPARE_MINUTES + (json_int_t)ceil(TIME_MARGIN * wall_s / 60);
    for (const char *const *word =
             LK_NAMES("sbatch", "--parsable", "--ignore-pbs", "--nodes=1", "--ntasks=1");
         *word; word++)
        lk_words_add(command, "%s", *word);
    lk_words_add(command, "--job-name=likeness-%s", kind);
    lk_words_add(command, "--array=0-%d", a->count - 1);
    lk_words_add(command, "--cpus-per-task=%d", cpus);
    lk_words_add(command, "--mem=%lldM", megabytes);
    lk_words_add(command, "--time=%lld", minutes);
    lk_words_add(command, "--output=%s/%s-%%A_%%a.log", s->logs, kind);
    add_dependencies(command, s, a);
    lk_words_extend(command, &s->options->extra);
    return json_pack("{si ss si si sI sI}", "job", 0, "kind", kind, "steps", a->count, "cpus", cpus,
                     "memory_mb", megabytes, "minutes", minutes);
}

static lk_status fail_with_errors(int errors, lk_error *err) {
    char said[512];
    ssize_t length = pread(errors, said, sizeof said - 1, 0);
    while (length > 0 && said[length - 1] == '\n') length--;
    said[length > 0 ? length : 0] = 0;
    for (char *at = said; (at = strchr(at, '\n'));) *at = ' ';
    return lk_fail(err, LK_IO_FAILED, "Slurm did not take the jobs: %s",
                   *said ? said : "sbatch gave no job number");
}

// sbatch prints the job's number, and then exits or waits.
static lk_status call_sbatch(long *job, pid_t *sbatch, const lk_words *command, int script, lk_error *err) {
    int ends[2] = {-1, -1};
    const int errors = memfd_create("sbatch", MFD_CLOEXEC);
    char line[256] = "";
    lk_status status;
    if (errors < 0 || pipe2(ends, O_CLOEXEC))
        LK_TRY(lk_fail(err, LK_IO_FAILED, "sbatch: %s", strerror(errno)));
    status = lk_worker_start(sbatch, command,
                             &(lk_worker_options){.input = script, .output = ends[1], .errors = errors}, err);
    (void)close(ends[1]);
    for (size_t length = 0; !status && length + 1 < sizeof line && !strchr(line, '\n'); length++)
        if (read(ends[0], line + length, 1) != 1) break;
    *job = strtol(line, NULL, 10);
    if (!status && *job <= 0) status = fail_with_errors(errors, err);
done:
    if (ends[0] >= 0) (void)close(ends[0]);
    if (errors >= 0) (void)close(errors);
    return status;
}

static lk_status submit_array(submitting *s, const array *a, bool wait, lk_error *err) {
    const int descriptor = memfd_create("script", MFD_CLOEXEC);
    FILE *script = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (!script) return lk_fail(err, LK_IO_FAILED, "the job script cannot be made: %s", strerror(errno));
    lk_words command = {0};
    json_t *record = describe(&command, s, a);
    long job;
    lk_status status;
    if (wait) lk_words_add(&command, "--wait");
    LK_TRY(write_script(script, s->plan, a, err));
    LK_TRY(call_sbatch(&job, &s->out->waiter, &command, descriptor, err));
    if (!wait) (void)waitpid(s->out->waiter, NULL, 0), s->out->waiter = 0;
    for (int i = a->first; i < a->end; i++) s->jobs[i] = s->plan->steps[i].done ? 0 : job;
    (void)json_object_set_new(record, "job", json_integer(job));
    if (json_array_append(s->out->arrays, record))
        status = lk_fail(err, LK_NO_MEMORY, "sbatch: out of memory");
done:
    (void)fclose(script);
    json_decref(record);
    lk_words_free(&command);
    return status;
}

static void cancel_all(const json_t *arrays) {
    lk_words command = {0};
    lk_error ignored; // the refusal is the one to report
    pid_t id;
    lk_words_add(&command, "scancel");
    for (size_t i = json_array_size(arrays); i--;)
        lk_words_add(&command, "%ld", job_of(json_array_get(arrays, i)));
    const lk_worker_options options = {
        .input = STDIN_FILENO, .output = STDERR_FILENO, .errors = STDERR_FILENO};
    if (command.count > 1 && !lk_worker_start(&id, &command, &options, &ignored)) (void)waitpid(id, NULL, 0);
    lk_words_free(&command);
}

// Slurm expands a % anywhere in the whole path, unless there is a backslash, which it drops.
static lk_status prepare_logs(char *pattern, const char *folder, lk_error *err) {
    char real[PATH_MAX];
    const lk_status status = lk_folder_make(folder, err);
    if (status) return status;
    if (!realpath(folder, real)) return lk_fail(err, LK_IO_FAILED, "%s: %s", folder, strerror(errno));
    if (strchr(real, '\\'))
        return lk_fail(err, LK_BAD_INPUT, "%s: Slurm cannot write logs under a name with a backslash", real);
    for (const char *at = real; (*pattern++ = *at); at++)
        if (*at == '%') *pattern++ = '%';
    return LK_OK;
}

lk_status lk_slurm_submit(lk_submission *out, const lk_farm_plan *plan, const lk_slurm_options *options,
                          lk_error *err) {
    *out = (lk_submission){.arrays = json_array()};
    submitting s = {.plan = plan, .options = options, .out = out};
    lk_status status;
    LK_TRY(prepare_logs(s.logs, options->logs, err));
    LK_TRY(LK_ALLOCATE(s.jobs, plan->count, err));
    for (array a = {0}; a.end < plan->count;) {
        a = next_array(plan, a.end);
        if (a.count) LK_TRY(submit_array(&s, &a, options->wait && a.end == plan->count, err));
    }
done:
    if (status) cancel_all(out->arrays);
    free(s.jobs);
    return status;
}

lk_status lk_slurm_wait(bool *succeeded, lk_submission *submission, const lk_job *job, lk_error *err) {
    int fate = 0;
    bool ended = !submission->waiter;
    while (!lk_job_check(job, err)) {
        if (ended) {
            *succeeded = !fate;
            return LK_OK;
        }
        lk_clock_sleep(NAP_S);
        ended = waitpid(submission->waiter, &fate, WNOHANG) != 0;
        if (ended) submission->waiter = 0;
    }
    return lk_fail(err, LK_CANCELLED, "interrupted; the jobs go on, unless scancel stops them");
}

void lk_submission_free(lk_submission *submission) {
    if (submission->waiter > 0)
        (void)kill(submission->waiter, SIGKILL), (void)waitpid(submission->waiter, NULL, 0);
    json_decref(submission->arrays);
    *submission = (lk_submission){0};
}
