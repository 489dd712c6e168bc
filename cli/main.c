// cli/main.c: picks the command, and turns its outcome into a message and an exit status.
#include "cli/command.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

typedef struct {
    const char *name, *summary;
    lk_command_function *run;
} command_entry;

static const command_entry commands[] = {
    {"reconstruct", "Turn a take's photographs into a scan", lk_command_reconstruct},
    {"check", "Say whether a take is sound, or must be shot again", lk_command_check},
    {"info", "Show what is read in a photograph, mesh, rig, take or scan", lk_command_info},
    {"demo", "Scan a built-in bust on a simulated light stage", lk_command_demo},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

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

typedef struct {
    const command_entry *entry;
    int first_argument;
} choice;

static error_t parse_choice(int key, char *text, struct argp_state *state) {
    choice *chosen = state->input;
    if (key == ARGP_KEY_NO_ARGS)
        argp_state_help(state, stderr,
                        ARGP_HELP_SHORT_USAGE | ARGP_HELP_LONG | ARGP_HELP_DOC | ARGP_HELP_EXIT_ERR);
    if (key != ARGP_KEY_ARG) return ARGP_ERR_UNKNOWN;
    for (int i = 0; i < COMMAND_COUNT; i++)
        if (!strcmp(text, commands[i].name)) *chosen = (choice){&commands[i], state->next - 1};
    if (!chosen->entry) argp_error(state, "unknown command \"%s\"", text);
    state->next = state->argc; // the rest is the command's
    return 0;
}

static choice choose_command(int argc, char **argv) {
    struct argp_option options[COMMAND_COUNT + 3] = {{.doc = "Commands:", .group = 1}};
    for (int i = 0; i < COMMAND_COUNT; i++)
        options[i + 1] = (struct argp_option){
            .name = commands[i].name, .flags = OPTION_DOC | OPTION_NO_USAGE, .doc = commands[i].summary};
    options[COMMAND_COUNT + 1] = (struct argp_option){.doc = "Options:", .group = -1};
    const struct argp parser = {.options = options,
                                .parser = parse_choice,
                                .args_doc = "COMMAND [ARGUMENT...]",
                                .doc = "Pore-level scans of faces from light-stage photographs."
                                       "\v'likeness COMMAND --help' describes a command."};
    choice chosen = {0};
    if (argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &chosen) || !chosen.entry) exit(EXIT_USAGE);
    return chosen;
}

// By default OpenMP's idle threads spin for milliseconds, which on a busy machine starves the working ones
// and nearly triples a run. The runtime reads its settings as it loads, hence the fresh start.
static void shorten_spinning(char **argv) {
    if (getenv("GOMP_SPINCOUNT") || getenv("OMP_WAIT_POLICY") || setenv("GOMP_SPINCOUNT", "1000", 1)) return;
    char program[PATH_MAX];
    if (realpath("/proc/self/exe", program)) (void)execv(program, argv);
}

int main(int argc, char **argv) {
    shorten_spinning(argv);
    argp_err_exit_status = EXIT_USAGE;
    choice chosen = choose_command(argc, argv);
    static char name[64];
    (void)snprintf(name, sizeof name, "likeness %s", chosen.entry->name);
    argv[chosen.first_argument] = name;

    catch_signals();
    lk_command command = {.job.cancelled = &cancelled};
    lk_error err;
    lk_status status =
        chosen.entry->run(&command, argc - chosen.first_argument, argv + chosen.first_argument, &err);
    (void)lk_command_end_progress(&command);
    if (!status && (fflush(stdout) || ferror(stdout)))
        status = lk_fail(&err, LK_IO_FAILED, "standard output: %s", strerror(errno));
    if (status) (void)fprintf(stderr, "likeness: %s\n", err.message);
    if (status == LK_CANCELLED) (void)raise(caught_signal); // so that a shell loop around us stops too
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
