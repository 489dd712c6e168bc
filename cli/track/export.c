// cli/track/export.c: likeness track export TRACK.json -o FILE
#include "render/tracker/export.h"
#include "cli/track/kinds.h"
#include "cli/values.h"

typedef struct {
    const char *track, *path;
} request;

static error_t parse(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
    switch (key) {
    case 'o':
        asked->path = text;
        return 0;
    case ARGP_KEY_ARG:
        lk_command_argument(&asked->track, state, "track", text);
        return 0;
    case ARGP_KEY_END:
        lk_command_require(state, asked->track, "the track");
        lk_command_require(state, asked->path, "the file with -o FILE");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

lk_status lk_track_export(lk_command *command, int argc, char **argv, lk_error *err) {
    static const struct argp_option options[] = {
        {"output", 'o', "FILE", 0, "A corner pin for Nuke, .nk; or a table, .csv", 0}, {0}};
    static const struct argp parser = {.options = options,
                                       .parser = parse,
                                       .args_doc = "TRACK.json -o FILE",
                                       .doc = "Write a track of points or a plane for another compositor."};
    request asked = {0};
    lk_command_parse(command, &parser, argc, argv, &asked);
    const lk_status status = lk_track2d_export(asked.path, asked.track, err);
    if (status) return status;
    if (command->json) return lk_command_print_result(command, asked.path, json_object(), err);
    lk_command_print_wrote(command, asked.path);
    printf("\n");
    return LK_OK;
}
