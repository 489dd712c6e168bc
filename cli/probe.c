// cli/probe.c: likeness probe PHOTOGRAPH... -o FILE.exr
#include "cli/studio/probe.h"

#include "cli/command.h"
#include "cli/values.h"
#include "core/image/photo.h"

enum { OPTION_CIRCLE = 0x100, OPTION_STOPS };

typedef struct {
    lk_bracket_order order;
    const char *output;
} request;

static const struct argp_option options[] = {
    {"output", 'o', "FILE.exr", 0, "The latitude-longitude probe to write", 0},
    {"circle", OPTION_CIRCLE, "X,Y,RADIUS", 0,
     "The ball's outline, in pixels as they are stored (default: found)", 0},
    {"stops", OPTION_STOPS, "STOPS", 0,
     "From each exposure to the next (default: from EXIF and the pictures)", 0},
    {0}};

static lk_circle read_circle(char *x, const struct argp_state *state) {
    char *y = lk_command_split(x, ","), *radius = y ? lk_command_split(y, ",") : NULL;
    if (!radius) argp_error(state, "--circle: expected a centre and a radius, such as 3000,2000,850");
    return (lk_circle){{(float)lk_command_number(state, "--circle's x", x, 0, LK_PHOTO_MAX_SIDE),
                        (float)lk_command_number(state, "--circle's y", y, 0, LK_PHOTO_MAX_SIDE)},
                       (float)lk_command_number(state, "--circle's radius", radius, 8, LK_PHOTO_MAX_SIDE)};
}

static error_t parse(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
    switch (key) {
    case 'o':
        asked->output = text;
        return 0;
    case OPTION_CIRCLE:
        asked->order.circle = read_circle(text, state);
        return 0;
    case OPTION_STOPS:
        asked->order.step_stops = (float)lk_command_number(state, "--stops", text, 0.1, 10);
        return 0;
    case ARGP_KEY_ARGS:
        asked->order.paths = (const char *const *)state->argv + state->next;
        asked->order.count = state->argc - state->next;
        return 0;
    case ARGP_KEY_END:
        if (!asked->order.count) argp_error(state, "name the mirror ball's photographs, or their folder");
        if (!asked->output || !lk_has_extension(asked->output, ".exr"))
            argp_error(state, "name the probe with -o FILE.exr");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {.options = options,
                                   .parser = parse,
                                   .args_doc = "PHOTOGRAPH... -o FILE.exr\nDIR -o FILE.exr",
                                   .doc = "Merge bracketed photographs of a mirror ball into an HDR probe. "
                                          "Shoot it from a tripod, from afar, and "
                                          "from where the footage's camera stands."};

static void print_result(lk_command *command, const json_t *report, const char *output) {
    const json_t *circle = json_object_get(report, "circle"), *photograph;
    size_t index;
    lk_command_print_wrote(command, output);
    printf(", from the ball at --circle");
    for (index = 0; index < 3; index++)
        printf("%c%.1f", index ? ',' : ' ', json_number_value(json_array_get(circle, index)));
    printf("\n");
    json_array_foreach(json_object_get(report, "photographs"), index, photograph) printf(
        "  %+6.2f stops  %s\n", lk_json_number_of(photograph, "stops"), lk_json_text_of(photograph, "file"));
}

lk_status lk_command_probe(lk_command *command, int argc, char **argv, lk_error *err) {
    request asked = {0};
    lk_image probe;
    json_t *report;
    lk_status status;
    lk_command_parse(command, &parser, argc, argv, &asked);
    LK_TRY(lk_probe_merge(&probe, &report, &asked.order, &command->job, err));
    LK_TRY(lk_probe_write(asked.output, &probe, &command->job, err));
    lk_command_warn_each(command, json_object_get(report, "warnings"));
    if (command->json)
        status = lk_command_print_result(command, asked.output, json_incref(report), err);
    else
        print_result(command, report, asked.output);
done:
    lk_image_free(&probe);
    json_decref(report);
    return status;
}
