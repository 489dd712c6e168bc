// cli/stage.c: likeness stage new|sheet|plan|patterns
#include "acquire/design/budget.h"
#include "acquire/design/patterns.h"
#include "acquire/design/sheet.h"
#include "acquire/design/start.h"
#include "acquire/protocol/script.h"
#include "cli/command.h"
#include "cli/stage_options.h"
#include "cli/values.h"

#include <string.h>

enum {
    OPTION_GEODESIC = 0x100,
    OPTION_RADIUS,
    OPTION_LOWEST,
    OPTION_PATTERN,
    OPTION_SPELL_OUT,
    OPTION_SEQUENCE,
    OPTION_SESSION,
    OPTION_REPEAT,
    OPTION_SLOW
};

typedef struct {
    const char *stage, *sequence, *session, *output;
    int repeat;
    bool slow;
    lk_start_options start;
} arguments;

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *a = state->input;
    switch (key) {
    case OPTION_GEODESIC:
        a->start.frequency = lk_command_count(state, "--geodesic", text, 1, LK_STAGE_MAX_FREQUENCY);
        return 0;
    case OPTION_RADIUS:
        a->start.radius_mm =
            (float)lk_command_number(state, "--radius", text, LK_STAGE_MIN_RADIUS_MM, LK_STAGE_MAX_RADIUS_MM);
        return 0;
    case OPTION_LOWEST:
        a->start.lowest_deg = (float)lk_command_number(state, "--lowest", text, -90, 0),
        a->start.has_lowest = true;
        return 0;
    case OPTION_PATTERN:
        a->start.pattern =
            lk_command_choice(state, "--pattern", text, LK_NAMES("single-view", "lat-long"), "")
                ? LK_PATTERN_LAT_LONG
                : LK_PATTERN_SINGLE_VIEW;
        return 0;
    case OPTION_SPELL_OUT:
        a->start.listed = true;
        return 0;
    case OPTION_SEQUENCE:
        a->sequence = text;
        return 0;
    case OPTION_SESSION:
        a->session = text;
        return 0;
    case OPTION_REPEAT:
        a->repeat = lk_command_count(state, "--repeat", text, 1, LK_MAX_FRAMES);
        return 0;
    case OPTION_SLOW:
        a->slow = true;
        return 0;
    case 'o':
        a->output = text;
        return 0;
    case ARGP_KEY_ARG:
        if (a->stage || !*text) argp_error(state, "name one stage, or none for ./stage.json");
        a->stage = text;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static arguments parse_with(lk_command *command, const struct argp_option *options, const char *usage,
                            const char *doc, int argc, char **argv) {
    arguments a = {.sequence = "face", .output = "patterns"};
    lk_command_parse(command,
                     &(struct argp){.options = options, .parser = parse, .args_doc = usage, .doc = doc}, argc,
                     argv, &a);
    return a;
}

static void warn_of_wiring(lk_command *command, const lk_stage *stage) {
    const int count = lk_sheet_unreachable(stage);
    if (count)
        lk_command_warn(command,
                        " %d lights lie past the controller's %d channels; use DMX, one bank or fewer lights",
                        count, LK_CHANNELS);
}

static lk_status start(lk_command *command, int argc, char **argv, lk_error *err) {
    static const struct argp_option options[] = {
        {"geodesic", OPTION_GEODESIC, "N", 0, "Cut each edge of the icosahedron into N (default: 4)", 0},
        {"radius", OPTION_RADIUS, "MM", 0, "The dome's radius in millimetres (default: 1000)", 0},
        {"lowest", OPTION_LOWEST, "DEGREES", 0, "Leave out the lights below this elevation (default: -68)",
         0},
        {"pattern", OPTION_PATTERN, "PATTERN", 0, "Of the polarisers: single-view (the default) or lat-long",
         0},
        {"spell-out", OPTION_SPELL_OUT, NULL, 0, "Spell out each light, to be edited", 0},
        {0}};
    const arguments a = parse_with(
        command, options, "[FILE]",
        "Write a stage to start from (default: stage.json), never over a file that is there.", argc, argv);
    const char *path = a.stage ? a.stage : "stage.json";
    lk_stage stage;
    lk_status status = lk_stage_start(&stage, path, &a.start, err);
    if (status) return status;
    warn_of_wiring(command, &stage);
    if (command->json)
        status = lk_command_print_result(command, path, json_pack("{si}", "lights", stage.light_count), err);
    else
        printf("Wrote %s: %d lights. Put in your own port, cameras, serial numbers and limits.\nThen copy it "
               "into a session's folder, or give it to 'likeness capture' with --stage.\n",
               path, stage.light_count);
    lk_stage_free(&stage);
    return status;
}

static lk_status sheet(lk_command *command, int argc, char **argv, lk_error *err) {
    const arguments a =
        parse_with(command, NULL, "[STAGE]",
                   "Print each light's place, wiring and filter angles. STAGE is a file (default: "
                   "stage.json), or the name of a stage that comes with likeness.",
                   argc, argv);
    lk_stage stage;
    lk_status status = lk_stage_choose(&stage, a.stage, NULL, err);
    if (status) return status;
    warn_of_wiring(command, &stage);
    if (command->json)
        status = lk_command_print_result(command, NULL, lk_sheet_to_json(&stage), err);
    else
        lk_sheet_print(stdout, &stage);
    lk_stage_free(&stage);
    return status;
}

// The caller frees both, after a failure too.
static lk_status read_budget(lk_budget *budget, lk_stage *stage, const arguments *a, lk_error *err) {
    lk_sequence sequence = {0};
    lk_status status;
    LK_TRY(lk_stage_choose(stage, a->stage, a->session, err));
    LK_TRY(lk_sequence_read(&sequence, a->sequence, err));
    if (a->repeat) sequence.repeat = a->repeat;
    LK_TRY(lk_budget_make(budget, stage, &sequence, a->session, a->slow, err));
done:
    lk_sequence_free(&sequence);
    return status;
}

#define SEQUENCE_OPTION                                                                                      \
    {                                                                                                        \
        "sequence", OPTION_SEQUENCE, "SEQUENCE", 0,                                                          \
            "A sequence file, or one that comes with likeness (default: face)", 0                            \
    }

static lk_status plan(lk_command *command, int argc, char **argv, lk_error *err) {
    static const struct argp_option options[] = {
        SEQUENCE_OPTION,
        {"session", OPTION_SESSION, "SESSION", 0, "Use this session's measured lights, and its stage.json",
         0},
        {"repeat", OPTION_REPEAT, "N", 0, "As for capture: N times over", 0},
        {"slow", OPTION_SLOW, NULL, 0, "As for capture: a frame a second", 0},
        {0}};
    const arguments a = parse_with(
        command, options, "[STAGE]",
        "Say what a sequence comes to on a stage: frames, time, flashing, memory and heat.", argc, argv);
    lk_stage stage;
    lk_budget budget = {0};
    lk_status status = read_budget(&budget, &stage, &a, err);
    if (!status && command->json)
        status = lk_command_print_result(command, NULL, lk_budget_to_json(&budget), err);
    else if (!status)
        lk_budget_print(stdout, &budget);
    lk_budget_free(&budget);
    lk_stage_free(&stage);
    return status;
}

static lk_status patterns(lk_command *command, int argc, char **argv, lk_error *err) {
    static const struct argp_option options[] = {
        SEQUENCE_OPTION, {"output", 'o', "DIR", 0, "The folder to write (default: patterns)", 0}, {0}};
    const arguments a = parse_with(
        command, options, "[STAGE]",
        "Write the projector's pictures as PNG files, in the order in which it is triggered.", argc, argv);
    lk_stage stage;
    lk_budget budget = {0};
    int count;
    lk_status status;
    LK_TRY(read_budget(&budget, &stage, &a, err));
    LK_TRY(lk_patterns_export(&count, a.output, &budget.program, &stage, err));
    if (command->json)
        status = lk_command_print_result(command, a.output, json_pack("{si}", "pictures", count), err);
    else
        printf("Wrote %s: %d pictures of %dx%d\n", a.output, count, stage.projector.width,
               stage.projector.height);
done:
    lk_budget_free(&budget);
    lk_stage_free(&stage);
    return status;
}

lk_status lk_command_stage(lk_command *command, int argc, char **argv, lk_error *err) {
    static const lk_command_entry steps[] = {
        {"new", "Write a stage.json to start from", start},
        {"sheet", "Print each light's place, wiring and filter angles", sheet},
        {"plan", "Say what a sequence comes to on a stage", plan},
        {"patterns", "Write the projector's pictures as PNG files", patterns},
        {0}};
    return lk_command_choose(command, steps,
                             "Design a stage. Nothing here needs any hardware."
                             "\v'likeness stage COMMAND --help' describes a command.",
                             argc, argv, err);
}
