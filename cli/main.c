// cli/main.c: picks the command, and turns its outcome into a message and an exit status.
#include "cli/command.h"

#include "core/file.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, THREAD_BYTES = 256 << 20 };

static const lk_command_entry commands[] = {
    {.name = "Starting"},
    {"demo", "Scan a built-in bust on a simulated light stage", lk_command_demo},
    {"info", "Show what is read in a photograph, mesh, take, scan or actor", lk_command_info},
    {.name = "Building a stage"},
    {"stage", "Start a stage.json, and work out what to build from it", lk_command_stage},
    {"devices", "List what is attached, and say what is wrong with a stage", lk_command_devices},
    {"light", "Show steady light: to test, to focus, or from an HDR probe", lk_command_light},
    {"calibrate", "Measure a stage's cameras, lights, polarisers and colour", lk_command_calibrate},
    {.name = "A sitting"},
    {"console", "Serve the operator's page for a sitting", lk_command_console},
    {"capture", "Shoot a take", lk_command_capture},
    {"import", "Make takes from the folders of camera cards", lk_command_import},
    {"check", "Say whether a take is sound, or must be shot again", lk_command_check},
    {"shots", "Show a session's shot list and its progress, or mark a keeper", lk_command_shots},
    {.name = "Scans and the actor"},
    {"reconstruct", "Turn a take's photographs into a scan", lk_command_reconstruct},
    {"merge", "Join scans of a turned head into one, from ear to ear", lk_command_merge},
    {"actor", "Make a rigged head with blendshapes from scans", lk_command_actor},
    {"batch", "Make a whole session's scans and actor, here or on a cluster", lk_command_batch},
    {"solve", "Find an actor's pose and weights in a sequence of scans", lk_command_solve},
    {.name = "Showing it"},
    {"view", "Show a scan or an actor in a window, to turn and relight", lk_command_view},
    {"render", "Render a scan, an actor or a scene, in stereo too", lk_command_render},
    {"export", "Write a scan or an actor as glTF, USD, OBJ, PLY, STL or a page", lk_command_export},
    {.name = "The shot"},
    {"track", "Follow a face, points or a plane through footage", lk_command_track},
    {"probe", "Merge bracketed photographs of a mirror ball into an HDR probe", lk_command_probe},
    {"replace", "Put an actor's face in place of the performer's in footage", lk_command_replace},
    {"comp", "Composite footage and renders as a graph says", lk_command_comp},
    {0}};

const char *argp_program_version = "likeness " LK_VERSION;

static atomic_bool cancelled;
static volatile sig_atomic_t caught_signal;

static void cancel(int number) {
    caught_signal = number;
    atomic_store(&cancelled, true);
}

// The first signal lets the job clear up; a second ends the program at once.
static void catch_signals(void) {
    const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = cancel, .sa_flags = SA_RESETHAND | SA_RESTART};
    for (size_t i = 0; i < sizeof stopping / sizeof *stopping; i++) {
        struct sigaction present;
        if (!sigaction(stopping[i], NULL, &present) && present.sa_handler != SIG_IGN) // as under nohup
            (void)sigaction(stopping[i], &action, NULL);
    }
    // A closed pipe or a limit on file size then fails the write, which is reported and cleared up.
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}

// By default OpenMP's idle threads spin for milliseconds, which on a busy machine starves the working ones
// and nearly triples a run. The runtime reads its settings as it loads, hence the fresh start.
static void shorten_spinning(char **argv) {
    // These have no loops, or few and long ones, and would spend much of their time on a second start.
    static const char *const brief[] = {"calibrate", "info", "shots", "stage"};
    if (!argv[1] || *argv[1] == '-') return;
    for (size_t i = 0; i < sizeof brief / sizeof *brief; i++)
        if (!strcmp(argv[1], brief[i])) return;
    if (getenv("GOMP_SPINCOUNT") || getenv("OMP_WAIT_POLICY") || setenv("GOMP_SPINCOUNT", "1000", 1)) return;
    char program[PATH_MAX];
    if (realpath("/proc/self/exe", program)) (void)execv(program, argv);
}

// Under `ulimit -v` a thread's stack and heap count as soon as they are reserved, and the runtimes end the
// program when they cannot start a thread.
static void fit_threads_to_cap(void) {
    struct rlimit cap;
    if (getrlimit(RLIMIT_AS, &cap) || cap.rlim_cur / THREAD_BYTES >= (rlim_t)omp_get_max_threads()) return;
    (void)mallopt(M_ARENA_MAX, 1);
    omp_set_num_threads(cap.rlim_cur < THREAD_BYTES ? 1 : (int)(cap.rlim_cur / THREAD_BYTES));
}

// A result is written under a hidden name, which is gone by now. This puts the user's own in its place.
static void unhide_names(char *message) {
    for (char *mark = message; (mark = strstr(mark, LK_PARTIAL_MARK)); mark--) {
        char *name = memrchr(message, '/', (size_t)(mark - message)), *rest = mark + strlen(LK_PARTIAL_MARK);
        name = name ? name + 1 : message;
        if (*name != '.' || name == mark) return;
        while (isalnum((unsigned char)*rest)) rest++;
        if (!strncmp(rest, "/new/", 5)) rest += 4;
        memmove(mark, rest, strlen(rest) + 1);
        memmove(name, name + 1, strlen(name));
    }
}

// A step's pictures are mostly as large as the last one's, and memory from the system costs more than filling
// it.
static void keep_freed_memory(void) {
    (void)mallopt(M_MMAP_THRESHOLD, 8 << 20); // keeping larger blocks too would raise the peak
    (void)mallopt(M_TOP_PAD, 64 << 20);       // a thread's heap, which is otherwise unmapped when empty
    (void)mallopt(M_TRIM_THRESHOLD, 256 << 20);
}

int main(int argc, char **argv) {
    shorten_spinning(argv);
    keep_freed_memory();
    argp_err_exit_status = EXIT_USAGE;
    argv[0] = "likeness";
    catch_signals();
    fit_threads_to_cap();
    lk_command command = {.job.cancelled = &cancelled};
    lk_error err;
    lk_status status = lk_command_choose(&command, commands,
                                         "Turn light-stage photographs of a face into a digital actor."
                                         "\v'likeness COMMAND --help' describes a command.",
                                         argc, argv, &err);
    (void)lk_command_end_progress(&command);
    if (!status && (fflush(stdout) || ferror(stdout)))
        status = lk_fail(&err, LK_IO_FAILED, "standard output: %s", strerror(errno));
    if (status) unhide_names(err.message), (void)fprintf(stderr, "likeness: %s\n", err.message);
    if (status == LK_CANCELLED) (void)raise(caught_signal); // so that a shell loop around us stops too
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
