// cli/view.c: likeness view SCAN_OR_ACTOR
#include "cli/command.h"
#include "cli/show_options.h"
#include "cli/values.h"
#include "render/live/viewer.h"

enum { OPTION_SIZE = 0x100, MOST_SIDE = 8192 };

static const struct argp_option options[] = {
    {"output", 'o', "FILE.png", 0, "Save the first picture, and open no window", 0},
    {"size", OPTION_SIZE, "WxH", 0, "Of the window or the picture (default: 1280x900)", 0},
    {0}};

static error_t parse(int key, char *text, struct argp_state *state) {
    lk_viewer_options *viewing = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &viewing->show;
    else if (key == 'o')
        viewing->picture = text;
    else if (key == OPTION_SIZE)
        lk_command_size(&viewing->width, &viewing->height, state, text, MOST_SIDE);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &lk_show_parser}, {0}},
    .args_doc = "SCAN_OR_ACTOR",
    .doc = "Show a scan or an actor in a window, to turn, relight and see in stereo. The window lists its "
           "keys, and has a slider for each of an actor's controls."};

static void tell(void *command, const char *news) {
    (void)lk_command_end_progress(command);
    if (*news) (void)fprintf(stderr, "%s\n", news);
}

lk_status lk_command_view(lk_command *command, int argc, char **argv, lk_error *err) {
    lk_viewer_options viewing = {.width = 1280, .height = 900, .tell = tell, .context = command};
    lk_command_parse(command, &parser, argc, argv, &viewing);
    const lk_status status = lk_viewer_run(&viewing, &command->job, err);
    if (status) return status;
    if (command->json) return lk_command_print_result(command, viewing.picture, json_object(), err);
    if (viewing.picture) lk_command_print_wrote(command, viewing.picture), printf("\n");
    return LK_OK;
}
