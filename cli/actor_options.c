#include "cli/actor_options.h"

#include "cli/command.h"
#include "cli/values.h"
#include "reconstruct/actor/build.h"

enum { OPTION_TEMPLATE = 0x600, OPTION_TEMPLATE_LANDMARKS, OPTION_MAP_SIZE, OPTION_RIG_TABLE, OPTION_TEETH };

static const struct argp_option options[] = {
    {"template", OPTION_TEMPLATE, "FILE.obj", 0, "The studio's own head, in place of the built-in one", 0},
    {"template-landmarks", OPTION_TEMPLATE_LANDMARKS, "FILE", 0,
     "Its 68 landmarks, a vertex to a line (default: found)", 0},
    {"map-size", OPTION_MAP_SIZE, "TEXELS", 0, "Along a side: a power of two, or 1K to 8K (default: 4K)", 0},
    {"rig-table", OPTION_RIG_TABLE, "TABLE", 0,
     "Which controls are made from which expressions: a file, or facs (the default)", 0},
    {"teeth", OPTION_TEETH, "SCAN", 0,
     "A scan or a mesh of a cast of the teeth; twice for the upper and the lower", 0},
    {0}};

static error_t parse(int key, char *text, struct argp_state *state) {
    lk_actor_order *order = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        order->map_size = LK_USUAL_MAP_SIZE, order->version = LK_VERSION;
        return 0;
    case OPTION_TEMPLATE:
        order->template_path = text;
        return 0;
    case OPTION_TEMPLATE_LANDMARKS:
        order->template_landmarks = text;
        return 0;
    case OPTION_MAP_SIZE:
        order->map_size = lk_command_map_size(state, text, 64, 8192);
        return 0;
    case OPTION_RIG_TABLE:
        order->rigging.table = text;
        return 0;
    case OPTION_TEETH:
        if (order->rigging.teeth[1]) argp_error(state, "--teeth is given more than twice");
        order->rigging.teeth[order->rigging.teeth[0] != NULL] = text;
        return 0;
    case ARGP_KEY_END:
        if (order->template_landmarks && !order->template_path)
            argp_error(state, "--template-landmarks needs --template");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp lk_actor_parser = {.options = options, .parser = parse};
