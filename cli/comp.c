// cli/comp.c: likeness comp GRAPH
#include "render/comp/comp.h"
#include "cli/command.h"
#include "cli/values.h"
#include "core/data.h"
#include "render/footage/footage.h"

enum { OPTION_NODE = 0x200, OPTION_SET, OPTION_FRAMES, MAX_CHANGES = 256 };

typedef struct {
    const char *graph, *changes[MAX_CHANGES + 1];
    int change_count;
    lk_comp_order order;
} request;

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0,
     "Write the result here, in place of the graph's own file: .exr, .png or .jpg, with #### for the frame; "
     "or .mp4, .mov or .mkv",
     0},
    {"node", OPTION_NODE, "NAME", 0, "With -o: write what this node gives, and nothing else", 0},
    {"set", OPTION_SET, "NODE.KEY=VALUE", 0, "Change a setting, such as plate.file=take.mov; may be repeated",
     0},
    {"frames", OPTION_FRAMES, "A[-B[xN]]", 0, "One frame, a range, or every Nth frame of it", 0},
    {"dry-run", 'n', NULL, 0, "Check the graph, its footage and its outputs, and write nothing", 0},
    {0}};

static error_t parse_option(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
    lk_comp_order *order = &asked->order;
    switch (key) {
    case 'o':
        order->output = text;
        return 0;
    case OPTION_NODE:
        order->node = text;
        return 0;
    case OPTION_SET:
        if (asked->change_count == MAX_CHANGES)
            argp_error(state, "--set may be given at most %d times", MAX_CHANGES);
        asked->changes[asked->change_count++] = text;
        return 0;
    case OPTION_FRAMES:
        lk_command_frames(&order->first_frame, &order->last_frame, &order->frame_step, state, text,
                          LK_FOOTAGE_MAX_FRAME);
        return 0;
    case 'n':
        order->check_only = true;
        return 0;
    case ARGP_KEY_ARG:
        lk_command_argument(&asked->graph, state, "graph", text);
        return 0;
    case ARGP_KEY_END:
        lk_command_require(state, asked->graph, "a graph: a file, or one that comes with likeness");
        if (order->node && !order->output) argp_error(state, "--node needs -o FILE");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void print_result(lk_command *command, const lk_comp_outcome *outcome, bool dry) {
    (void)lk_command_end_progress(command);
    if (dry)
        printf("Ready to write %s", outcome->name);
    else
        lk_command_print_wrote(command, outcome->name);
    printf(": %d frame%s of %dx%d%s", outcome->frame_count, lk_plural(outcome->frame_count), outcome->width,
           outcome->height, outcome->stereo ? " for each eye" : "");
    if (outcome->output_count > 1)
        printf(", and %d more output%s", outcome->output_count - 1, lk_plural(outcome->output_count - 1));
    printf("\n");
}

lk_status lk_command_comp(lk_command *command, int argc, char **argv, lk_error *err) {
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "GRAPH",
        .doc =
            "Composite footage as a graph says, in linear light.\vGRAPH is a JSON file, or the name of "
            "one that comes with likeness, such as greenscreen. The manual's comp.md lists the operations."};
    request asked = {0};
    asked.order.changes = asked.changes;
    lk_command_parse(command, &parser, argc, argv, &asked);
    char path[PATH_MAX];
    lk_comp_outcome outcome;
    lk_status status = lk_data_find(path, "graphs", asked.graph, err);
    if (!status) status = lk_comp_run(&outcome, path, &asked.order, &command->job, err);
    if (status) return status;
    if (command->json)
        return lk_command_print_result(
            command, outcome.name,
            json_pack("{si si si si si si sb sI}", "outputs", outcome.output_count, "frames",
                      outcome.frame_count, "first_frame", outcome.first_frame, "last_frame",
                      outcome.last_frame, "width", outcome.width, "height", outcome.height, "stereo",
                      outcome.stereo, "buffer_bytes", (json_int_t)outcome.buffer_bytes),
            err);
    print_result(command, &outcome, asked.order.check_only);
    return LK_OK;
}
