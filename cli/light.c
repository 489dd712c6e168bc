// cli/light.c: likeness light [LIGHTING]
#include "acquire/illuminate.h"
#include "cli/command.h"
#include "cli/stage_options.h"
#include "cli/values.h"

#include <string.h>

enum {
    OPTION_SESSION = 0x100,
    OPTION_LED,
    OPTION_EACH,
    OPTION_PROBE,
    OPTION_TURN,
    OPTION_PARALLEL,
    OPTION_BOTH,
    OPTION_SECONDS
};

#define EACH_S 1.0
#define STEADY_S 600.0

typedef struct {
    const char *stage, *session;
    lk_sequence_item item;
    bool chosen;
    double seconds;
} arguments;

static void choose(const struct argp_state *state, lk_lighting light) {
    arguments *a = state->input;
    if (a->chosen) argp_error(state, "one lighting at a time");
    a->chosen = true, a->item.light = light;
    if (light == LK_LIGHT_POINT) a->item.exposure = 1000; // as bright as it may be
}

static void choose_by_name(const struct argp_state *state, const char *name) {
    for (lk_lighting light = LK_LIGHT_FULL; light < LK_LIGHT_DARK; light++)
        if (light != LK_LIGHT_POINT && light != LK_LIGHT_CUSTOM &&
            !strcasecmp(name, lk_lighting_name(light))) {
            choose(state, light);
            return;
        }
    argp_error(state,
               "\"%s\" is no lighting: expected full, x, y, z, -x, -y, -z, projector or fringe; a session is "
               "named with --session",
               name);
}

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *a = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = (void *)&a->stage;
        return 0;
    case OPTION_SESSION:
        a->session = text;
        return 0;
    case OPTION_LED:
    case OPTION_EACH:
        choose(state, LK_LIGHT_POINT);
        a->item.led = key == OPTION_EACH ? LK_LED_EACH
                                         : lk_command_count(state, "--led", text, 0, LK_STAGE_MAX_LIGHTS - 1);
        return 0;
    case OPTION_PROBE:
        choose(state, LK_LIGHT_CUSTOM);
        a->item.probe = text;
        return 0;
    case OPTION_TURN:
        a->item.turn_deg = lk_command_probe_turn(state, text);
        return 0;
    case OPTION_PARALLEL:
        a->item.polarization = LK_PARALLEL;
        return 0;
    case OPTION_BOTH:
        a->item.both = true;
        return 0;
    case OPTION_SECONDS:
        a->seconds = lk_command_number(state, "--seconds", text, LK_FLASHING_BELOW_S, 86400);
        return 0;
    case ARGP_KEY_ARG:
        choose_by_name(state, text);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"session", OPTION_SESSION, "SESSION", 0,
     "Use this session's stage and calibration (default: the current folder's)", 0},
    {"led", OPTION_LED, "N", 0, "Light N alone", 0},
    {"each", OPTION_EACH, NULL, 0, "Each light in turn, saying where it should be", 0},
    {"probe", OPTION_PROBE, "FILE", 0, "The light of a latitude-longitude HDR probe", 0},
    {"probe-turn", OPTION_TURN, "DEGREES", 0, "Turn the probe about the vertical, from +Z toward +X", 0},
    {"parallel", OPTION_PARALLEL, NULL, 0, "Parallel polarisation, in place of cross", 0},
    {"both", OPTION_BOTH, NULL, 0, "Cross, and then parallel", 0},
    {"seconds", OPTION_SECONDS, "SECONDS", 0,
     "Show each lighting for this long (default: 1 if there are several, and else 600)", 0},
    {0}};

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &lk_stage_parser}, {0}},
    .args_doc = "[LIGHTING]",
    .doc =
        "Show steady light until Ctrl-C: to test the lights, to focus, or to light the sitter with a probe. "
        "LIGHTING is full (the default), x, y, z, projector or fringe; -x, -y and -z go after \"--\"."};

lk_status lk_command_light(lk_command *command, int argc, char **argv, lk_error *err) {
    arguments a = {.session = ".", .item = {.light = LK_LIGHT_FULL, .polarization = LK_CROSS, .exposure = 1}};
    lk_command_parse(command, &parser, argc, argv, &a);
    if (a.item.both) a.item.polarization = LK_CROSS;
    const bool several = a.item.both || a.item.led == LK_LED_EACH || a.item.light == LK_LIGHT_FRINGE;
    if (a.seconds == 0) a.seconds = several ? EACH_S : STEADY_S;
    lk_stage stage;
    lk_station station = {.stage = &stage};
    lk_status status = lk_stage_choose(&stage, a.stage, a.session, err);
    if (!status) status = lk_illuminate(&station, a.session, &a.item, a.seconds, &command->job, err);
    lk_station_close(&station);
    lk_stage_free(&stage);
    return !status && command->json ? lk_command_print_result(command, NULL, json_object(), err) : status;
}
