// cli/comp.c: likeness comp GRAPH
#include "render/comp/comp.h"
#include "cli/command.h"
#include "cli/values.h"
#include "core/data.h"
#include "core/json.h"
#include "render/footage/footage.h"

enum { OPTION_NODE = 0x200, OPTION_SET, OPTION_FRAMES, OPTION_CHECK, MAX_CHANGES = 256 };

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
    {"check", OPTION_CHECK, NULL, 0, "Check the graph, its footage and its outputs, and write nothing", 0},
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
        if (asked->change_count == MAX_CHANGES) argp_error(state, "--set may be given %d times", MAX_CHANGES);
        asked->changes[asked->change_count++] = text;
        return 0;
    case OPTION_FRAMES:
        lk_command_frames(&order->first_frame, &order->last_frame, &order->frame_step, state, text,
                          LK_FOOTAGE_MAX_FRAME);
        return 0;
    case OPTION_CHECK:
        order->check_only = true;
        return 0;
    case ARGP_KEY_ARG:
        if (asked->graph) argp_error(state, "one graph at a time; footage is named in it, or with --set");
        asked->graph = text;
        return 0;
    case ARGP_KEY_END:
        if (!asked->graph) argp_error(state, "which graph?");
        if (order->node && !order->output) argp_error(state, "--node needs -o FILE");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void print_result(const lk_comp_outcome *outcome, bool checked, double elapsed_s) {
    printf("%s %d frame%s of %s", checked ? "Ready to write" : "Wrote", outcome->frame_count,
           outcome->frame_count == 1 ? "" : "s", outcome->name);
    if (outcome->output_count > 1) printf(" and %d more", outcome->output_count - 1);
    if (!checked) printf(" in %.1f s", elapsed_s);
    printf(": %dx%d%s\n", outcome->width, outcome->height, outcome->stereo ? " for each eye" : "");
}

lk_status lk_command_comp(lk_command *command, int argc, char **argv, lk_error *err) {
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "GRAPH",
        .doc = "Composites footage as a graph says, in linear light.\vGRAPH is a JSON file, or the name of "
               "one in data/graphs. docs/comp.md lists the operations."};
    request asked = {0};
    asked.order.changes = asked.changes;
    lk_command_parse(command, &parser, argc, argv, &asked);
    char path[PATH_MAX];
    lk_comp_outcome outcome;
    lk_status status = lk_data_find(path, "graphs", asked.graph, err);
    if (!status) status = lk_comp_run(&outcome, path, &asked.order, &command->job, err);
    if (status) return status;
    const double elapsed_s = lk_command_end_progress(command);
    if (command->json)
        return lk_command_print_json(
            json_pack("{ss si si si si si si sb sI so}", "file", outcome.name, "outputs",
                      outcome.output_count, "frames", outcome.frame_count, "first_frame", outcome.first_frame,
                      "last_frame", outcome.last_frame, "width", outcome.width, "height", outcome.height,
                      "stereo", outcome.stereo, "buffer_bytes", (json_int_t)outcome.buffer_bytes, "seconds",
                      lk_json_from_float((float)elapsed_s)),
            err);
    print_result(&outcome, asked.order.check_only, elapsed_s);
    return LK_OK;
}
