// cli/replace.c: likeness replace ACTOR FOOTAGE --probe FILE -o DIR
#include "cli/studio/replace/replace.h"

#include "cli/command.h"
#include "cli/face_options.h"
#include "cli/values.h"
#include "core/image/probe.h"

enum {
    OPTION_PROBE = 0x100,
    OPTION_PROBE_LAYOUT,
    OPTION_PROBE_TURN,
    OPTION_SHUTTER,
    OPTION_SAMPLES,
    OPTION_ROTO,
    OPTION_DELIVER
};

typedef struct {
    lk_replace_order order;
    const char *folder;
} request;

static const struct argp_option options[] = {
    {"output", 'o', "DIR", 0, "The shot's folder", 0},
    {"probe", OPTION_PROBE, "FILE", 0,
     "The set's HDR probe; or a folder of a mirror ball's bracketed photographs, or each of them in turn", 0},
    {"probe-layout", OPTION_PROBE_LAYOUT, "LAYOUT", 0, "latlong (the default), angular or mirror-ball", 0},
    {"probe-turn", OPTION_PROBE_TURN, "DEGREES", 0, "Turn the probe about the vertical (default: solved)", 0},
    {"shutter", OPTION_SHUTTER, "DEGREES", 0, "The plate's (default: 180)", 0},
    {"samples", OPTION_SAMPLES, "MOST", 0, "For each pixel of the face (default: 128)", 0},
    {"roto", OPTION_ROTO, "FILE.json", 0, "A graph of roto shapes round what passes in front of the face", 0},
    {"deliver", OPTION_DELIVER, "FILE", 0,
     "Write the result here: .exr, .png or .jpg, with #### for the frame; or .mp4, .mov or .mkv", 0},
    {0}};

static error_t parse(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
    lk_replace_order *order = &asked->order;
    float open, close;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &order->face;
        return 0;
    case 'o':
        asked->folder = text;
        return 0;
    case OPTION_PROBE:
        if (order->probe_count == LK_MAX_BRACKETS)
            argp_error(state, "--probe may be given %d times", LK_MAX_BRACKETS);
        order->probes[order->probe_count++] = text;
        return 0;
    case OPTION_PROBE_LAYOUT:
        order->probe_layout = lk_command_choice(state, "--probe-layout", text, lk_probe_layout_names, "");
        return 0;
    case OPTION_PROBE_TURN:
        order->probe_turn_deg = lk_command_probe_turn(state, text);
        return 0;
    case OPTION_SHUTTER:
        lk_command_shutter(&open, &close, state, text);
        order->shutter = close - open;
        return 0;
    case OPTION_SAMPLES:
        order->most_samples = lk_command_count(state, "--samples", text, 8, 4096);
        return 0;
    case OPTION_ROTO:
        order->roto = text;
        return 0;
    case OPTION_DELIVER:
        order->delivery = text;
        return 0;
    case ARGP_KEY_END:
        lk_command_require(state, order->probes[0], "the set's light with --probe FILE");
        lk_command_require(state, asked->folder, "the shot's folder with -o DIR");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &lk_face_parser}, {0}},
    .args_doc = "ACTOR FOOTAGE --probe FILE -o DIR",
    .doc = "Put the actor's face in place of the performer's: track, light, render, match and composite."
           "\vTo adjust the shot, edit DIR's scene.json, graph.json or animation.csv, and run the same "
           "command again."};

lk_status lk_command_replace(lk_command *command, int argc, char **argv, lk_error *err) {
    request asked = {.order = {.probe_turn_deg = NAN, .shutter = 0.5f, .version = LK_VERSION}};
    lk_replace_outcome outcome;
    lk_command_parse(command, &parser, argc, argv, &asked);
    const lk_status status = lk_replace(&outcome, asked.folder, &asked.order, &command->job, err);
    lk_command_warn_each(command, outcome.warnings);
    json_decref(outcome.warnings);
    if (status) return status;
    if (command->json)
        return lk_command_print_result(
            command, asked.folder,
            json_pack("{so si si si sb so so}", "result", lk_json_from_text(outcome.result), "frames",
                      outcome.frame_count, "rendered", outcome.rendered_count, "lost", outcome.lost_count,
                      "kept", outcome.kept, "focal_mm", lk_json_from_float(outcome.focal_mm),
                      "probe_turn_deg", lk_json_from_float(outcome.probe_turn_deg)),
            err);
    lk_command_print_wrote(command, outcome.result);
    printf(": %d frame%s, %d of them newly rendered\n", outcome.frame_count,
           lk_plural((size_t)outcome.frame_count), outcome.rendered_count);
    if (outcome.kept)
        printf("The track, the scene and the graph in %s were used as they stand\n", asked.folder);
    else
        printf("The lens is %.0f mm, and the probe is turned by %.0f degrees. Open %s/" LK_FACE_TRACK_PREVIEW
               " to judge the track\n",
               outcome.focal_mm, outcome.probe_turn_deg, asked.folder);
    if (outcome.lost_count)
        printf("The face was lost in %d frame%s, which " LK_FACE_TRACK_MANIFEST
               " lists; the plate is left as it is there\n",
               outcome.lost_count, lk_plural((size_t)outcome.lost_count));
    return LK_OK;
}
