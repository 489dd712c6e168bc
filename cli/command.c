#include "cli/command.h"

#include <float.h>
#include <omp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { OPTION_JSON = 0x1000, OPTION_THREADS, MAX_THREADS = 1024, BAR_CELLS = 20 };

#define ERASE_LINE "\r\033[K"

static void draw_bar(lk_command *command, const char *step, double done) {
    char bar[BAR_CELLS + 1] = "", line[256];
    for (int i = 0; i < BAR_CELLS; i++) bar[i] = i + 0.5 < done * BAR_CELLS ? '#' : '-';
    (void)snprintf(line, sizeof line, "[%s] %3.0f%%  %s", bar, 100 * done, step);
    struct winsize window; // a line that wraps could not be erased
    int columns = !ioctl(STDERR_FILENO, TIOCGWINSZ, &window) && window.ws_col ? window.ws_col : 80;
    (void)fprintf(stderr, ERASE_LINE "%.*s", columns - 1, line);
    command->bar_shown = true;
}

// A terminal gets one line that is redrawn; a log gets a line for each new step.
static void show_progress(void *context, const char *step, double done) {
    lk_command *command = context;
    if (command->on_terminal)
        draw_bar(command, step, done);
    else if (strncmp(step, command->last_step, sizeof command->last_step - 1) != 0)
        (void)fprintf(stderr, "%3.0f%% %6.1f s  %s\n", 100 * done, omp_get_wtime() - command->start_s, step);
    (void)snprintf(command->last_step, sizeof command->last_step, "%s", step);
}

double lk_command_end_progress(lk_command *command) {
    if (command->bar_shown) (void)fputs(ERASE_LINE, stderr);
    command->bar_shown = false;
    return omp_get_wtime() - command->start_s;
}

double lk_command_number(const struct argp_state *state, const char *option, const char *text, double least,
                         double most) {
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most))
        argp_error(state, "%s is \"%s\", expected a number from %g to %g", option, text, least, most);
    return value;
}

int lk_command_count(const struct argp_state *state, const char *option, const char *text, int least,
                     int most) {
    const double value = lk_command_number(state, option, text, least, most);
    if (value != (int)value) argp_error(state, "%s is %s, expected a whole number", option, text);
    return (int)value;
}

static error_t parse_shared(int key, char *text, struct argp_state *state) {
    lk_command *command = state->input;
    switch (key) {
    case OPTION_JSON:
        command->json = true;
        return 0;
    case 'q':
        command->quiet = true;
        return 0;
    case OPTION_THREADS:
        command->job.threads = lk_command_count(state, "--threads", text, 1, MAX_THREADS);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

// Hands each of the two parsers its input.
static error_t parse_both(int key, char *text, struct argp_state *state) {
    (void)text;
    if (key != ARGP_KEY_INIT) return ARGP_ERR_UNKNOWN;
    memcpy(state->child_inputs, state->input, 2 * sizeof(void *));
    return 0;
}

void lk_command_parse(lk_command *command, const struct argp *parser, int argc, char **argv,
                      void *arguments) {
    static const struct argp_option options[] = {
        {"json", OPTION_JSON, NULL, 0, "Print the result as JSON, for scripts", 0},
        {"threads", OPTION_THREADS, "N", 0, "Use N threads (default: one per core)", 0},
        {"quiet", 'q', NULL, 0, "Show no progress", 0},
        {0}};
    static const struct argp shared = {.options = options, .parser = parse_shared};
    const struct argp_child children[] = {{parser, 0, NULL, 1}, {&shared, 0, "Every command:", 2}, {0}};
    const struct argp both = {.parser = parse_both, .children = children};
    void *inputs[] = {arguments, command};
    if (argp_parse(&both, argc, argv, 0, NULL, inputs)) exit(argp_err_exit_status);

    const char *terminal = getenv("TERM");
    command->on_terminal = isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0;
    command->start_s = omp_get_wtime();
    command->job.progress = command->quiet ? NULL : show_progress;
    command->job.context = command;
    if (command->job.threads) omp_set_num_threads(command->job.threads); // for LibRaw too
}

lk_status lk_command_print_json(json_t *result, lk_error *err) {
    if (!result) return lk_fail(err, LK_BAD_INPUT, "the result cannot be JSON: a name in it is not UTF-8");
    (void)json_dumpf(result, stdout, JSON_REAL_PRECISION(DBL_DIG)); // main() checks standard output
    (void)putchar('\n');
    json_decref(result);
    return LK_OK;
}

lk_status lk_command_print_result(lk_command *command, const char *output, json_t *result, lk_error *err) {
    const double elapsed_s = lk_command_end_progress(command);
    if (output) result = lk_json_set(result, "output", lk_json_from_text(output));
    return lk_command_print_json(lk_json_set(result, "seconds", lk_json_from_float((float)elapsed_s)), err);
}

void lk_command_print_wrote(lk_command *command, const char *output) {
    printf("Wrote %s in %.1f s", output, lk_command_end_progress(command));
}

void lk_command_warn(lk_command *command, const char *format, ...) {
    lk_error text, line;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text.message, sizeof text.message, format, arguments);
    va_end(arguments);
    lk_error_set(&line, "%s", text.message);
    (void)lk_command_end_progress(command);
    (void)fprintf(stderr, "warning: %s\n", line.message);
}

void lk_command_warn_each(lk_command *command, const json_t *warnings) {
    for (size_t i = 0; i < json_array_size(warnings); i++)
        lk_command_warn(command, "%s", json_string_value(json_array_get(warnings, i)));
}
