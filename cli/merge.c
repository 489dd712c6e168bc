// cli/merge.c: likeness merge SCAN... -o SCAN
#include "reconstruct/merge/merge.h"

#include "cli/command.h"
#include "cli/values.h"
#include "core/file.h"

typedef struct {
    const char *const *scans;
    int count;
    const char *output;
} request;

static error_t parse(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
    switch (key) {
    case 'o':
        asked->output = text;
        return 0;
    case ARGP_KEY_ARGS:
        asked->scans = (const char *const *)state->argv + state->next,
        asked->count = state->argc - state->next;
        return 0;
    case ARGP_KEY_END:
        if (asked->count < 2) argp_error(state, "name two or more scans to merge");
        lk_command_require(state, asked->output, "the merged scan's folder with -o SCAN");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "SCAN", 0, "The folder to write; an earlier scan there is replaced", 0}, {0}},
    .parser = parse,
    .args_doc = "SCAN... -o SCAN",
    .doc =
        "Join scans of one face and expression, turned between takes, into one scan from ear to ear. It "
        "stands "
        "in the first scan's frame and has its colour. The others may come in any order, and need no hints."};

static void print_source(const lk_scan_source *source, const char *path) {
    printf("%s: turned %.1f degrees, overlap %.0f%%, residual %.3f mm", path, source->turn_deg,
           100 * source->overlap, source->residual_mm);
    if (source->bend_mm > 0) printf(", bent by up to %.2f mm", source->bend_mm);
    if (source->left_out >= 0.005f)
        printf("; %.0f%% left out, as it did not move with the head", 100 * source->left_out);
    printf("\n");
}

lk_status lk_command_merge(lk_command *command, int argc, char **argv, lk_error *err) {
    request asked = {0};
    lk_command_parse(command, &parser, argc, argv, &asked);
    lk_scan scan;
    char preview[PATH_MAX];
    lk_status status;
    LK_TRY(lk_merge(&scan, asked.output, asked.scans, asked.count, &command->job, err));
    LK_TRY(lk_path_join(preview, asked.output, LK_SCAN_PREVIEW, err));
    if (command->json)
        return lk_command_print_result(
            command, asked.output, lk_json_set(lk_scan_to_json(&scan), "preview", lk_json_from_text(preview)),
            err);
    lk_command_print_wrote(command, asked.output);
    printf(": %zu vertices and %zu triangles, %d views\n", scan.vertex_count, scan.triangle_count,
           scan.view_count);
    for (int i = 1; i < scan.source_count; i++) print_source(&scan.sources[i], asked.scans[i]);
    printf("Open %s\n", preview);
done:
    return status;
}
