#include "cli/batch_options.h"

#include "cli/actor_options.h"
#include "cli/scan_options.h"
#include "cli/values.h"
#include "reconstruct/reconstruct.h"

#include <string.h>

enum {
    OPTION_SHOTS = 0x100,
    OPTION_RIG,
    OPTION_EXPORT,
    OPTION_SCANS_ONLY,
    OPTION_KEEPERS_ONLY,
    OPTION_WATCH,
    OPTION_MEMORY,
    OPTION_STEP,
};

static const struct argp_option options[] = {
    {"output", 'o', "DIR", 0, "Gets a scan named after each take, and the rest in DIR/" LK_BATCH_ASSETS, 0},
    {"shots", OPTION_SHOTS, "LIST", 0, LK_SHOTS_HELP, 0},
    {"rig", OPTION_RIG, "FILE", 0, "Use this rig.json in place of each take's", 0},
    {"export", OPTION_EXPORT, "FORMATS", 0,
     "none, or some of glb, usda, usd, usdz, obj, ply and stl, with commas between (default: glb,usda)", 0},
    {"scans-only", OPTION_SCANS_ONLY, 0, 0, "Merge nothing, and make no actor", 0},
    {"keepers-only", OPTION_KEEPERS_ONLY, 0, 0, "Pass over the takes that are not keepers", 0},
    {"watch", OPTION_WATCH, 0, 0, "Follow a sitting as it is shot, until Ctrl-C", 0},
    {"memory", OPTION_MEMORY, "GB", 0, "Run no more at once than fits in this (default: what is free)", 0},
    {"step", OPTION_STEP, "NAME", 0, "Do only this one of the steps that --list gives", 0},
    {0}};

static void read_exports(bool exports[LK_FORMAT_COUNT], char *text, const struct argp_state *state) {
    memset(exports, 0, LK_FORMAT_COUNT * sizeof *exports);
    for (char *rest; text && strcasecmp(text, "none") != 0; text = rest) {
        rest = lk_command_split(text, ",");
        exports[lk_command_choice(state, "--export", text + (*text == '.'), lk_export_format_names,
                                  ", none")] = true;
    }
}

static void check_usage(const lk_batch_request *asked, const struct argp_state *state) {
    const bool farm = asked->farm.list || asked->farm.slurm;
    lk_command_require(state, asked->order.session, "the session's folder");
    lk_command_require(state, asked->order.folder, "the folder to write with -o DIR");
    if (farm + asked->watch + (asked->step != NULL) > 1)
        argp_error(state, "give only one of --watch, --step, --list and --slurm");
    if (asked->memory_bytes > 0 && (farm || asked->step))
        argp_error(state, "--memory is for a whole run on this machine");
}

static error_t parse(int key, char *text, struct argp_state *state) {
    lk_batch_request *asked = state->input;
    lk_batch_order *order = &asked->order;
    if (key == 'o') order->folder = text;
    if (key == OPTION_SHOTS) order->shots = text;
    if (key == OPTION_RIG) order->rig = text;
    if (key == OPTION_EXPORT) read_exports(order->exports, text, state);
    if (key == OPTION_SCANS_ONLY) order->scans_only = true;
    if (key == OPTION_KEEPERS_ONLY) order->keepers_only = true;
    if (key == OPTION_WATCH) asked->watch = true;
    if (key == OPTION_MEMORY)
        asked->memory_bytes = 1e9 * lk_command_number(state, "--memory", text, 0.01, 1e6);
    if (key == OPTION_STEP) asked->step = text;
    if (key == 'o' || (key >= OPTION_SHOTS && key <= OPTION_STEP)) return 0;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &order->settings, state->child_inputs[1] = &order->actor;
        state->child_inputs[2] = &asked->farm;
        return 0;
    case ARGP_KEY_ARG:
        lk_command_argument(&order->session, state, "session", text);
        return 0;
    case ARGP_KEY_END:
        check_usage(asked, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static lk_words spell_order(const lk_batch_order *order) {
    const lk_actor_order *actor = &order->actor;
    lk_words words = lk_words_of_program("batch");
    lk_words_add(&words, "%s%s", *order->session == '-' ? "./" : "", order->session);
    const char *const texts[][2] = {{"output", order->folder},
                                    {"shots", order->shots},
                                    {"rig", order->rig},
                                    {"template", actor->template_path},
                                    {"template-landmarks", actor->template_landmarks},
                                    {"rig-table", actor->rigging.table},
                                    {"teeth", actor->rigging.teeth[0]},
                                    {"teeth", actor->rigging.teeth[1]}};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (texts[i][1]) lk_words_add(&words, "--%s=%s", texts[i][0], texts[i][1]);
    if (order->settings.detail != lk_reconstruct_defaults().detail)
        lk_words_add(&words, "--detail=%.9g", order->settings.detail);
    if (order->settings.draft) lk_words_add(&words, "--draft");
    if (order->settings.remove_dots) lk_words_add(&words, "--remove-dots");
    if (order->keepers_only) lk_words_add(&words, "--keepers-only");
    if (actor->map_size != LK_USUAL_MAP_SIZE) lk_words_add(&words, "--map-size=%d", actor->map_size);
    char formats[8 * LK_FORMAT_COUNT] = "";
    for (int i = 0; i < LK_FORMAT_COUNT; i++)
        if (order->exports[i]) (void)sprintf(formats + strlen(formats), ",%s", lk_export_format_names[i]);
    lk_words_add(&words, order->scans_only ? "--scans-only" : "--export=%s", *formats ? formats + 1 : "none");
    return words;
}

void lk_batch_request_parse(lk_batch_request *out, lk_command *command, int argc, char **argv) {
    static const struct argp_child children[] = {{&lk_scan_parser, 0, "Each scan:", 1},
                                                 {&lk_actor_parser, 0, "The actor:", 2},
                                                 {&lk_farm_parser, 0, "On a farm:", 3},
                                                 {0}};
    static const struct argp parser = {
        .options = options,
        .parser = parse,
        .children = children,
        .args_doc = "SESSION -o DIR",
        .doc =
            "Reconstruct every take of a session. Then, from each shot's keeper, merge the side takes, build "
            "the actor and export it.\vOnly what has changed is redone, so the same command goes on after an "
            "interruption. A take that fails does not stop the others."};
    *out = (lk_batch_request){.order = {.settings = lk_reconstruct_defaults(),
                                        .exports = {[LK_FORMAT_GLB] = true, [LK_FORMAT_USDA] = true}}};
    lk_command_parse(command, &parser, argc, argv, out);
    out->again = spell_order(&out->order);
}

void lk_batch_request_free(lk_batch_request *request) {
    lk_words_free(&request->again), lk_words_free(&request->farm.sbatch);
}
