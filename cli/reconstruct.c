// cli/reconstruct.c: likeness reconstruct TAKE -o SCAN
#include "reconstruct/reconstruct.h"

#include "cli/command.h"
#include "cli/scan_options.h"
#include "cli/take_options.h"
#include "cli/values.h"
#include "core/file.h"
#include "reconstruct/performance.h"

enum { OPTION_MASKS = 0x100 };

typedef struct {
    lk_take_options chosen;
    const char *scan;
    lk_scan_settings settings;
} request;

static error_t parse(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
    switch (key) {
    case 'o':
        asked->scan = text;
        return 0;
    case OPTION_MASKS:
        if (!*text) argp_error(state, "--masks needs a folder");
        asked->settings.masks = text;
        return 0;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &asked->chosen, state->child_inputs[1] = &asked->settings;
        return 0;
    case ARGP_KEY_END:
        lk_command_require(state, asked->scan, "the scan's folder with -o SCAN");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"output", 'o', "SCAN", 0, "The folder to write; an earlier scan there is replaced", 0},
    {"masks", OPTION_MASKS, "DIR", 0, "Use repainted masks: DIR/CAMERA.png, or those of the scan DIR", 0},
    {0}};

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &lk_take_parser}, {.argp = &lk_scan_parser}, {0}},
    .args_doc = "TAKE -o SCAN",
    .doc = "Turn a take's photographs into a scan: a mesh, each camera's albedo, specular and normal maps, "
           "preview.png and report.html. TAKE is a take.json, or the folder that holds it."};

static lk_status print_result(lk_command *command, const lk_scan *scan, const lk_verdict *verdict,
                              const char *folder, lk_error *err) {
    (void)lk_command_end_progress(command);
    lk_verdict_print(stderr, verdict);
    char preview[PATH_MAX];
    lk_status status = lk_path_join(preview, folder, LK_SCAN_PREVIEW, err);
    if (status) return status;
    if (command->json) {
        json_t *result = lk_json_set(lk_scan_to_json(scan), "preview", lk_json_from_text(preview));
        return lk_command_print_result(command, folder,
                                       lk_json_set(result, "check", lk_verdict_to_json(verdict)), err);
    }
    lk_command_print_wrote(command, folder);
    printf(": %s mesh of %zu vertices and %zu triangles, %d view%s\n", lk_surface_kind_name(scan->surface),
           scan->vertex_count, scan->triangle_count, scan->view_count, lk_plural(scan->view_count));
    for (const lk_scan_view *view = scan->views; view < scan->views + scan->view_count; view++) {
        if (view->motion_px > 0)
            printf("Camera %s: the subject moved %.1f px\n", view->name, view->motion_px);
        if (view->epipolar_error_px >= 0.1f)
            printf("Camera %s: the calibration was out by %.1f px\n", view->name, view->epipolar_error_px);
    }
    printf("Open %s\n", preview);
    return LK_OK;
}

static lk_status reconstruct_performance(lk_command *command, const request *asked, const lk_take *take,
                                         lk_error *err) {
    json_t *manifest, *entry;
    lk_status status =
        lk_reconstruct_performance(&manifest, asked->scan, take, &asked->settings, &command->job, err);
    if (status) return status;
    const json_t *cycles = json_object_get(manifest, "cycles");
    const size_t count = json_array_size(cycles);
    size_t index, lost = 0;
    json_array_foreach(cycles, index, entry) {
        const char *cause = json_string_value(json_object_get(entry, "error"));
        if (!cause) continue;
        lk_command_warn(command, "cycle %.0f: %s", lk_json_number_of(entry, "cycle"), cause);
        lost++;
    }
    if (command->json) {
        status = lk_command_print_result(command, asked->scan, manifest, err);
    } else {
        lk_command_print_wrote(command, asked->scan);
        printf(": %zu of %zu cycles\n", count - lost, count);
        json_decref(manifest);
    }
    return status || !lost
               ? status
               : lk_fail(err, LK_BAD_INPUT, "%s: %zu of %zu cycles gave no scan", take->path, lost, count);
}

lk_status lk_command_reconstruct(lk_command *command, int argc, char **argv, lk_error *err) {
    request asked = {.settings = lk_reconstruct_defaults()};
    lk_command_parse(command, &parser, argc, argv, &asked);
    lk_take take;
    lk_scan scan;
    lk_verdict verdict = {0};
    lk_history history = {0};
    lk_status status;
    LK_TRY(lk_take_options_read(&take, &verdict, &asked.chosen, err));
    if (lk_take_cycle_count(&take) > 1) {
        lk_verdict_print(stderr, &verdict);
        status = reconstruct_performance(command, &asked, &take, err);
        goto done;
    }
    LK_TRY(lk_reconstruct_next(&scan, &verdict, &history, asked.scan, &take, &asked.settings, &command->job,
                               err));
    LK_TRY(print_result(command, &scan, &verdict, asked.scan, err));
done:
    lk_history_free(&history);
    lk_verdict_free(&verdict);
    lk_take_free(&take);
    return status;
}
