#include "cli/clip_options.h"

#include "cli/command.h"
#include "cli/values.h"

enum { OPTION_FRAMES = 0x380, OPTION_POINTS_AT, OPTION_TRANSFER };

static const struct argp_option options[] = {
    {"frames", OPTION_FRAMES, "A[-B]", 0, "One frame or a range (default: all)", 0},
    {"points-at", OPTION_POINTS_AT, "FRAME", 0, "The frame that the points are in (default: the first)", 0},
    {"transfer", OPTION_TRANSFER, "CURVE", 0,
     "The footage's, if its files do not say: linear, srgb, rec709 and others", 0},
    {0}};

static error_t parse(int key, char *text, struct argp_state *state) {
    lk_clip *clip = state->input;
    int step = 1;
    switch (key) {
    case ARGP_KEY_INIT:
        clip->point_frame = -1;
        return 0;
    case OPTION_FRAMES:
        lk_command_frames(&clip->first_frame, &clip->last_frame, &step, state, text, LK_FOOTAGE_MAX_FRAME);
        if (step != 1) argp_error(state, "--frames: every frame of the range is tracked");
        clip->has_range = true;
        return 0;
    case OPTION_POINTS_AT:
        clip->point_frame = lk_command_count(state, "--points-at", text, 0, LK_FOOTAGE_MAX_FRAME);
        return 0;
    case OPTION_TRANSFER:
        clip->options.transfer =
            (lk_transfer)lk_command_choice(state, "--transfer", text, lk_transfer_names, "");
        return 0;
    case ARGP_KEY_ARG:
        if (clip->name)
            argp_error(state, "\"%s\" is one too many: name a sequence once, as in plate.####.exr", text);
        clip->name = text;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp lk_clip_parser = {.options = options, .parser = parse};
