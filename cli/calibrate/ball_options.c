#include "cli/calibrate/ball_options.h"

enum { OPTION_RIG = 300, OPTION_STAGE, OPTION_PICTURE, OPTION_DIAMETER };

static error_t parse(int key, char *text, struct argp_state *state) {
    lk_ball_request *request = state->input;
    if (key == OPTION_RIG)
        request->rig = text;
    else if (key == OPTION_STAGE)
        request->stage = text;
    else if (key == OPTION_PICTURE)
        request->picture = text;
    else if (key == OPTION_DIAMETER)
        request->diameters.glossy_mm = (float)lk_command_number(state, "--diameter", text, 1, 2000);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

const struct argp lk_ball_parser = {
    .options =
        (const struct argp_option[]){
            {"rig", OPTION_RIG, "FILE", 0, "The rig to update (default: the session's)", 0},
            {"stage", OPTION_STAGE, "STAGE", 0, "The stage's description (default: the take's stage.json)",
             0},
            {"diameter", OPTION_DIAMETER, "MM", 0, "Of the glossy balls; needed only with one camera", 0},
            {"picture", OPTION_PICTURE, "FILE.png", 0,
             "Draw the result here (default: in calibration/ beside the rig)", 0},
            {0}},
    .parser = parse};
