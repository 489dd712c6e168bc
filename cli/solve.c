// cli/solve.c: likeness solve ACTOR SCAN...|PERFORMANCE -o FILE.csv
#include "cli/command.h"
#include "cli/values.h"
#include "reconstruct/actor/rig/solving.h"

enum { OPTION_RATE = 0x100 };

static const struct argp_option options[] = {
    {"output", 'o', "FILE.csv", 0, "The animation to write", 0},
    {"rate", OPTION_RATE, "FPS", 0, "Scans a second (default: 24)", 0},
    {0}};

static error_t parse(int key, char *text, struct argp_state *state) {
    lk_solving_request *r = state->input;
    if (key == 'o')
        r->output = text;
    else if (key == OPTION_RATE)
        r->frames_per_s = lk_command_rate(state, text);
    else if (key == ARGP_KEY_ARGS)
        r->actor = state->argv[state->next], r->inputs = state->argv + state->next + 1,
        r->input_count = state->argc - state->next - 1;
    else if (key == ARGP_KEY_END && r->input_count < 1)
        argp_error(state, "name an actor, and then scans or a performance");
    else if (key == ARGP_KEY_END)
        lk_command_require(state, r->output, "the animation with -o FILE.csv");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {.options = options,
                                   .parser = parse,
                                   .args_doc = "ACTOR SCAN... -o FILE.csv\nACTOR PERFORMANCE -o FILE.csv",
                                   .doc =
                                       "Find the head's pose and the actor's weights in each of a sequence "
                                       "of scans. 'likeness render --animation' plays the result."};

static void print_summary(lk_command *command, const json_t *frames, const char *path) {
    const json_t *worst = json_array_get(frames, 0);
    const size_t count = json_array_size(frames);
    double total_mm = 0;
    for (size_t f = 0; f < count; f++) {
        const double residual_mm = lk_json_number_of(json_array_get(frames, f), "residual_mm");
        total_mm += residual_mm;
        if (residual_mm > lk_json_number_of(worst, "residual_mm")) worst = json_array_get(frames, f);
    }
    lk_command_print_wrote(command, path);
    printf(": %zu frame%s\nThe actor misses the skin by %.2f mm on average, and most in "
           "%s, by %.2f mm\n",
           count, lk_plural(count), total_mm / (double)count, lk_json_text_of(worst, "scan"),
           lk_json_number_of(worst, "residual_mm"));
}

lk_status lk_command_solve(lk_command *command, int argc, char **argv, lk_error *err) {
    lk_solving_request request = {.frames_per_s = 24};
    lk_command_parse(command, &parser, argc, argv, &request);
    json_t *report;
    lk_status status = lk_solve_scans(&report, &request, &command->job, err);
    if (status) return status;

    const json_t *left_out = json_object_get(report, "left_out");
    for (size_t i = 0; i < json_array_size(left_out); i++)
        lk_command_warn(command, "left out: %s", json_string_value(json_array_get(left_out, i)));
    if (command->json)
        status = lk_command_print_result(command, request.output, json_incref(report), err);
    else
        print_summary(command, json_object_get(report, "frames"), request.output);
    if (!status && json_array_size(left_out))
        status = lk_fail(err, LK_BAD_INPUT, "%s: lacks %zu of the scans", request.output,
                         json_array_size(left_out));
    json_decref(report);
    return status;
}
