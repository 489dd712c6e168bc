// cli/calibrate/flat.c: likeness calibrate flat TAKE | PHOTOGRAPH...
#include "calib/color/flat.h"

#include "cli/calibrate/shots.h"
#include "cli/calibrate/steps.h"

enum { OPTION_DIFFUSER = 0x400 };

typedef struct {
    lk_shots_arguments shots;
    bool diffuser;
} arguments;

static error_t parse(int key, char *text, struct argp_state *state) {
    (void)text;
    arguments *given = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &given->shots;
    else if (key == OPTION_DIFFUSER)
        given->diffuser = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){{"diffuser", OPTION_DIFFUSER, NULL, 0,
                                      "The take was shot through a diffuser over each lens, not of a card",
                                      0},
                                     {0}},
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &lk_shots_parser}, {0}},
    .args_doc = "TAKE\n--rig FILE PHOTOGRAPH...",
    .doc = "Measure how each camera's red, green and blue fall off toward the corners. TAKE is of the "
           "sequence \"flat\": a matte white card at the stage's centre that faces the front and fills every "
           "picture. Photographs are shot through a diffuser."};

static json_t *result_json(const lk_flat_result *r) {
    return json_pack("{ss so so so so so sb}", "name", r->name, "file", lk_json_from_text(r->shot->path),
                     "corner", lk_json_from_floats(r->corner, 3), "rms", lk_json_from_float(r->fit.rms),
                     "covered", lk_json_from_float(r->fit.covered), "light_slope",
                     lk_json_from_float(r->fit.slope), "developed", r->developed);
}

static void print_result(const lk_flat_result *r, const lk_rig_camera *camera) {
    printf("%s: corners at %.1f%% red, %.1f%% green and %.1f%% blue; fitted to %.2f%% over %.0f%% of the "
           "picture\n",
           r->name, 100 * r->corner[0], 100 * r->corner[1], 100 * r->corner[2], 100 * r->fit.rms,
           100 * r->fit.covered);
    printf("  A slope of %.1f%% from centre to corner was put down to the light\n", 100 * r->fit.slope);
    if (r->developed)
        printf("  Not raw: a camera's tone curve stretches the fall, so this suits only such pictures\n");
    if (camera->has_color_matrix && !camera->color_is_relative)
        printf("  Its colour matrix was fitted before this: run 'likeness calibrate color' again\n");
}

static lk_status print_results(lk_command *command, const lk_flat_calibration *all, const lk_source *source,
                               const char *picture, lk_error *err) {
    bool fitted[LK_MAX_CAMERAS] = {0};
    json_t *results = json_array();
    (void)lk_command_end_progress(command);
    for (const lk_flat_result *r = all->results; r < all->results + all->count; r++) {
        fitted[r->shot->camera] = true;
        if (command->json)
            results = lk_json_append(results, result_json(r));
        else
            print_result(r, &source->take.rig.cameras[r->shot->camera]);
    }
    return lk_shots_finish(command, results, fitted,
                           "is more than 60 degrees from the front, so needs --diffuser", source, picture,
                           err);
}

lk_status lk_calibrate_flat(lk_command *command, int argc, char **argv, lk_error *err) {
    arguments given = {0};
    lk_command_parse(command, &parser, argc, argv, &given);
    lk_source source = {0};
    lk_flat_calibration calibration = {0};
    char picture[PATH_MAX];
    lk_status status;
    LK_TRY(lk_shots_open(&source, picture, &given.shots, "flat", err));
    if (!*source.rig_path)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: give --rig, to say where the flat field is kept",
                       source.shots->path));
    LK_TRY(lk_flat_calibrate(&calibration, &source, given.diffuser, &command->job, err));
    LK_TRY(lk_flat_plot(picture, &calibration, err));
    LK_TRY(lk_flat_apply(&source.take.rig, &calibration, err));
    LK_TRY(lk_rig_update(source.rig_path, &source.take.rig, err));
    LK_TRY(print_results(command, &calibration, &source, picture, err));
done:
    lk_flat_calibration_free(&calibration);
    lk_source_free(&source);
    return status;
}
