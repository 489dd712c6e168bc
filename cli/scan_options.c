#include "cli/scan_options.h"

#include "cli/command.h"
#include "core/formats/scan.h"

enum { OPTION_DETAIL = 0x500, OPTION_DRAFT, OPTION_REMOVE_DOTS };

static error_t parse(int key, char *text, struct argp_state *state) {
    lk_scan_settings *settings = state->input;
    if (key == OPTION_DETAIL)
        settings->detail = (float)lk_command_number(state, "--detail", text, 0, LK_MAX_DETAIL);
    else if (key == OPTION_REMOVE_DOTS)
        settings->remove_dots = true;
    else if (key == OPTION_DRAFT)
        settings->draft = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp_option options[] = {
    {"detail", OPTION_DETAIL, "SCALE", 0,
     "Scale the embossed relief: 0 none, 1 as measured (the default), up to 4", 0},
    {"remove-dots", OPTION_REMOVE_DOTS, 0, 0, "Paint makeup dots out of the maps and the mesh", 0},
    {"draft", OPTION_DRAFT, 0, 0, "A quick look, from photographs shrunk to 0.2 MP", 0},
    {0}};

const struct argp lk_scan_parser = {.options = options, .parser = parse};
