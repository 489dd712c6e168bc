// cli/command.h: what the commands share: common options, progress, and results for scripts.
#pragma once
#include "core/formats/json_text.h"
#include "core/job.h"
#include "core/json.h"
#include "core/words.h"

#include <argp.h>
#include <stdbool.h>

#define LK_VERSION "0.1.0"

// One run of the program.
typedef struct {
    bool json, quiet;
    lk_job job; // shows progress, and is cancelled by Ctrl-C
    bool on_terminal, bar_shown;
    double start_s;
    char last_step[128];
} lk_command;

// A command parses its arguments (argv[0] is "likeness NAME"), calls the library and prints its result on
// standard output. main() reports a failure. Each is listed in main.c's table.
typedef lk_status lk_command_function(lk_command *command, int argc, char **argv, lk_error *err);
lk_command_function lk_command_batch, lk_command_actor, lk_command_track, lk_command_replace,
    lk_command_probe, lk_command_reconstruct, lk_command_solve, lk_command_merge, lk_command_check,
    lk_command_info, lk_command_demo, lk_command_capture, lk_command_console, lk_command_import,
    lk_command_calibrate, lk_command_devices, lk_command_light, lk_command_shots, lk_command_stage,
    lk_command_render, lk_command_view, lk_command_export, lk_command_comp;

// With a name alone, it is a heading in the help. A summary has at most 64 characters.
typedef struct {
    const char *name, *summary;
    lk_command_function *run;
} lk_command_entry;

// Runs the one of `entries` that the first argument names. The list ends with a zeroed entry.
LK_MUST_CHECK lk_status lk_command_choose(lk_command *command, const lk_command_entry *entries,
                                          const char *doc, int argc, char **argv, lk_error *err);

// Parses with `parser`, whose state->input is `arguments`, and adds --json, --threads, --quiet and --help.
// Wrong usage (argp_error) exits with status 2.
void lk_command_parse(lk_command *command, const struct argp *parser, int argc, char **argv, void *arguments);

// The value of an option that takes a number from `least` to `most`; anything else is wrong usage.
double lk_command_number(const struct argp_state *state, const char *option, const char *text, double least,
                         double most);
int lk_command_count(const struct argp_state *state, const char *option, const char *text, int least,
                     int most);

// Takes the progress bar off the terminal, as is due before printing anything. Gives the seconds since the
// command began.
double lk_command_end_progress(lk_command *command);

// A line on standard error, after "warning: ". Control characters become '?'.
__attribute__((format(printf, 2, 3))) void lk_command_warn(lk_command *command, const char *format, ...);

// The same for each line of a list.
void lk_command_warn_each(lk_command *command, const json_t *warnings);

// Begins a result with "Wrote OUTPUT in 1.2 s", and leaves the line open.
void lk_command_print_wrote(lk_command *command, const char *output);

// Prints the result for --json, and releases it. It adds "seconds", and "output" unless that is NULL. A NULL
// `result`, from a failed json_pack, is an error.
LK_MUST_CHECK lk_status lk_command_print_result(lk_command *command, const char *output, json_t *result,
                                                lk_error *err);

// The same with nothing added, for a line that is printed while the command goes on.
LK_MUST_CHECK lk_status lk_command_print_json(json_t *result, lk_error *err);
