// cli/actor.c: likeness actor NEUTRAL_SCAN [SCAN...] -o ACTOR
#include "core/formats/actor.h"
#include "acquire/virtual/bust/template.h"
#include "cli/actor_options.h"
#include "cli/command.h"
#include "cli/values.h"
#include "reconstruct/actor/build.h"

#include <string.h>
#include <unistd.h>

#define POORLY_MATCHED 0.5

typedef struct {
    lk_actor_order order;
    const char *folder, *scans[1 + LK_MAX_EXPRESSIONS], *names[1 + LK_MAX_EXPRESSIONS];
} request;

static const struct argp_option options[] = {
    {"output", 'o', "ACTOR", 0,
     "The folder to write; an earlier actor there is replaced, but for its corrections", 0},
    {0}};

// NAME=SCAN names the shape, unless there is a scan of that whole name.
static void add_scan(request *asked, char *text, const struct argp_state *state) {
    const int index = asked->order.scan_count++;
    if (index > LK_MAX_EXPRESSIONS) {
        argp_error(state, "more than %d expressions", LK_MAX_EXPRESSIONS);
        return;
    }
    const bool named = text[strcspn(text, "=/")] == '=' && access(text, F_OK);
    asked->scans[index] = named ? lk_command_split(text, "=") : text;
    asked->names[index] = named ? text : NULL;
}

static error_t parse(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
    lk_actor_order *order = &asked->order;
    switch (key) {
    case 'o':
        asked->folder = text;
        return 0;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = order;
        order->scans = asked->scans, order->names = asked->names;
        return 0;
    case ARGP_KEY_ARG:
        add_scan(asked, text, state);
        return 0;
    case ARGP_KEY_END:
        if (!order->scan_count) argp_error(state, "name the neutral scan, and then any expressions");
        lk_command_require(state, asked->folder, "the actor's folder with -o ACTOR");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &lk_actor_parser}, {0}},
    .args_doc = "NEUTRAL_SCAN [[NAME=]SCAN...] -o ACTOR",
    .doc = "Make a rigged head with UVs, maps and blendshapes. Each further scan is an expression, and gives "
           "a shape "
           "named NAME, or else after its folder.\vTo correct a shape, put NAME.json (landmarks), NAME.png "
           "(a mask) or "
           "NAME.obj (a "
           "replacement) into ACTOR/corrections, and run the command again. Only what changed is redone."};

static void print_fit(const json_t *record) {
    const json_t *matched = json_object_get(record, "matched"), *correction;
    size_t index;
    printf("  %-24s %5.2f mm %5.2f mm", lk_json_text_of(record, "name"), lk_json_number_of(record, "mean_mm"),
           lk_json_number_of(record, "p95_mm"));
    if (matched)
        printf("  %6.0f%%%s", 100 * json_number_value(matched),
               json_number_value(matched) < POORLY_MATCHED ? "  look at this one" : "");
    json_array_foreach(json_object_get(record, "corrections"), index, correction)
        printf("%s%s", index ? ", " : "  corrected by ", json_string_value(correction));
    printf("\n");
}

static void print_result(lk_command *command, const json_t *report, const char *folder) {
    const json_t *fits = json_object_get(report, "fit"), *item;
    const int expressions = (int)json_array_size(fits) - 1, kept = (int)lk_json_number_of(report, "kept");
    size_t index;
    lk_command_print_wrote(command, folder);
    printf(": %d expression%s and %d shapes in all", expressions, lk_plural(expressions),
           (int)lk_json_number_of(report, "shapes"));
    if (kept) printf("; %d had not changed", kept);
    printf("\n  %-24s %8s %8s  %7s\n", "Distance from the scan", "mean", "95%", "matched");
    json_array_foreach(fits, index, item) print_fit(item);
    printf("Open %s/" LK_ACTOR_NEUTRAL ".png%s\n", folder,
           expressions ? ", and the pictures in its shapes folder" : "");
}

lk_status lk_command_actor(lk_command *command, int argc, char **argv, lk_error *err) {
    request asked = {0};
    lk_command_parse(command, &parser, argc, argv, &asked);
    lk_template built_in;
    json_t *report;
    lk_status status = lk_bust_template(&built_in, &command->job, err);
    if (!status) status = lk_actor_build(&report, asked.folder, &built_in, &asked.order, &command->job, err);
    if (status) return status;
    lk_command_warn_each(command, json_object_get(report, "warnings"));
    if (command->json) return lk_command_print_result(command, asked.folder, report, err);
    print_result(command, report, asked.folder);
    json_decref(report);
    return LK_OK;
}
