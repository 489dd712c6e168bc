#include "cli/show_options.h"

#include "cli/command.h"
#include "cli/values.h"

enum {
    OPTION_PROBE = 0x200,
    OPTION_LAYOUT,
    OPTION_SHADING,
    OPTION_EXPOSURE,
    OPTION_DISPLAY,
    OPTION_STEREO,
    OPTION_SEPARATION,
    OPTION_ZERO_PARALLAX,
    OPTION_WEIGHT,
    OPTION_ANIMATION,
    OPTION_RATE,
};

static const struct argp_option options[] = {
    {"probe", OPTION_PROBE, "FILE", 0, "Light it with this HDR probe; up to 8, which a key cycles", 0},
    {"probe-layout", OPTION_LAYOUT, "LAYOUT", 0, "Of the probe before it, if that is not latitude-longitude",
     0},
    {"shading", OPTION_SHADING, "MODE", 0, "hybrid (the default), lambert, clay, or the name of one map", 0},
    {"exposure", OPTION_EXPOSURE, "STOPS", 0, "Brighten or darken it", 0},
    {"display", OPTION_DISPLAY, "CURVE", 0, "soft (the default: highlights roll off) or srgb (they clip)", 0},
    {"stereo", OPTION_STEREO, "MODE", 0,
     "off, side-by-side, anaglyph, anaglyph-plain, or quad-buffer where the display has it", 0},
    {"separation", OPTION_SEPARATION, "MM", 0, "Between the eyes (default: from the scan's size)", 0},
    {"zero-parallax", OPTION_ZERO_PARALLAX, "MM", 0,
     "The distance that lies in the plane of the screen (default: the scan's middle)", 0},
    {"weight", OPTION_WEIGHT, "NAME=VALUE", 0,
     "One of the actor's controls, such as jawOpen=0.5 or head.y_deg=20", 0},
    {0, 0, 0, 0, "To animate an actor:", 3},
    {"animation", OPTION_ANIMATION, "FILE.csv", 0, "Its weights and pose over time", 3},
    {"rate", OPTION_RATE, "FPS", 0, "Frames a second (default: 24)", 3},
    {0}};

static void parse_probe(lk_show_options *show, int key, const char *text, const struct argp_state *state) {
    if (key == OPTION_PROBE && show->probe_count == LK_SHOW_MAX_PROBES)
        argp_error(state, "--probe may be given at most %d times", LK_SHOW_MAX_PROBES);
    else if (key == OPTION_PROBE)
        show->probes[show->probe_count++] = text;
    else if (!show->probe_count)
        argp_error(state, "--probe-layout follows the --probe that it describes");
    else
        show->layouts[show->probe_count - 1] =
            lk_command_choice(state, "--probe-layout", text, lk_probe_layout_names, "");
}

static error_t parse(int key, char *text, struct argp_state *state) {
    lk_show_options *show = state->input;
    switch (key) {
    case OPTION_PROBE:
    case OPTION_LAYOUT:
        parse_probe(show, key, text, state);
        return 0;
    case OPTION_SHADING:
        show->shading = lk_command_choice(state, "--shading", text, lk_shading_names, "");
        return 0;
    case OPTION_EXPOSURE:
        show->display.exposure_stops = (float)lk_command_number(state, "--exposure", text, -30, 30);
        return 0;
    case OPTION_DISPLAY:
        show->display.curve = lk_command_choice(state, "--display", text, lk_display_curve_names, "");
        return 0;
    case OPTION_STEREO:
        show->stereo = lk_command_choice(state, "--stereo", text, lk_live_stereo_names, "");
        return 0;
    case OPTION_SEPARATION:
        show->separation_mm = (float)lk_command_number(state, "--separation", text, 0.01, 1e4);
        return 0;
    case OPTION_ZERO_PARALLAX:
        show->convergence_mm = (float)lk_command_number(state, "--zero-parallax", text, 1, 1e6);
        return 0;
    case OPTION_WEIGHT:
        lk_command_weight(show->weights, &show->weight_count, state, text);
        return 0;
    case OPTION_ANIMATION:
        show->animation = text;
        return 0;
    case OPTION_RATE:
        show->frames_per_s = lk_command_rate(state, text);
        return 0;
    case ARGP_KEY_ARG:
        lk_command_argument(&show->scan, state, "scan or actor", text);
        return 0;
    case ARGP_KEY_END:
        lk_command_require(state, show->scan, "a scan or an actor");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp lk_show_parser = {.options = options, .parser = parse};
