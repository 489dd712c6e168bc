// cli/calibrate/color.c: likeness calibrate color TAKE | PHOTOGRAPH...
#include "calib/color/color.h"

#include "calib/color/values.h"
#include "cli/calibrate/shots.h"
#include "cli/calibrate/steps.h"

enum { OPTION_VALUES = 0x400 };

typedef struct {
    lk_shots_arguments shots;
    const char *values;
} arguments;

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *given = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &given->shots;
    else if (key == OPTION_VALUES)
        given->values = text;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){{"values", OPTION_VALUES, "WHICH", 0,
                                      "The chart's colours: after-2014 (the default), before-2014, or a "
                                      "CSV file of your own L*a*b* readings",
                                      0},
                                     {0}},
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &lk_shots_parser}, {0}},
    .args_doc = "TAKE\nPHOTOGRAPH...",
    .doc = "Find a ColorChecker Classic, and fit each camera's colour matrix to it. A take of the sequence "
           "\"chart\" also fixes the albedo's absolute scale. Photographs are only reported on, unless --rig "
           "is given."};

static json_t *vector_json(lk_vec3 v) { return lk_json_from_floats((float[]){v.x, v.y, v.z}, 3); }

static json_t *patch_json(const lk_color_result *r, int patch) {
    static const char *const states[] = {"read", "clipped", "outside"};
    const lk_chart *chart = &r->sighting->chart;
    const lk_vec2 at = lk_sighting_pixel(r->sighting, patch);
    const lk_patch_state state = chart->states[patch];
    return json_pack("{ss ss so so so}", "name", lk_chart_patch_names[patch], "state", states[state],
                     "centre_px", lk_json_from_floats((float[]){at.x, at.y}, 2), "rgb",
                     vector_json(chart->rgb[patch]), "delta_e",
                     state == LK_PATCH_READ ? lk_json_from_float(r->fit.delta_e[patch]) : json_null());
}

static json_t *result_json(const lk_color_result *r) {
    const lk_matrix_fit *fit = &r->fit;
    json_t *rows = json_array(), *patches = json_array();
    for (int row = 0; row < 3; row++) rows = lk_json_append(rows, vector_json(fit->rows[row]));
    for (int p = 0; p < LK_CHART_PATCHES; p++) patches = lk_json_append(patches, patch_json(r, p));
    json_t *item =
        json_pack("{so so so sb sb so so so so so}", "name", lk_json_from_text(r->name), "file",
                  lk_json_from_text(r->sighting->shot->path), "color_matrix", rows, "absolute", r->absolute,
                  "developed", r->sighting->developed, "mean_delta_e", lk_json_from_float(fit->mean_delta_e),
                  "max_delta_e", lk_json_from_float(fit->delta_e[fit->worst]), "grey_ratio",
                  lk_json_from_float(fit->grey_ratio), "grey_spread", lk_json_from_float(fit->grey_spread),
                  "patches", patches);
    if (!r->absolute) return item;
    return lk_json_set(item, "chart",
                       json_pack("{so so sb so so}", "centre_mm", vector_json(r->pose.centre_mm), "normal",
                                 vector_json(r->pose.normal), "triangulated", r->pose.triangulated, "light",
                                 lk_json_from_float(r->light), "sheen", lk_json_from_float(fit->sheen)));
}

static void print_result(const lk_color_result *r) {
    const lk_matrix_fit *fit = &r->fit;
    printf("%s: mean delta E76 %.2f over %d patches, worst %.1f (%s)\n", r->name, fit->mean_delta_e,
           fit->patches, fit->delta_e[fit->worst], lk_chart_patch_names[fit->worst]);
    for (int p = 0; p < LK_CHART_PATCHES; p++) {
        if (r->sighting->chart.states[p] == LK_PATCH_READ)
            printf("%7.1f", fit->delta_e[p]);
        else
            printf("%7s", "-");
        if (p % LK_CHART_COLUMNS == LK_CHART_COLUMNS - 1) printf("\n");
    }
    for (int row = 0; row < 3; row++)
        printf("  %-7s%9.4f%9.4f%9.4f\n", row ? "" : "matrix", fit->rows[row].x, fit->rows[row].y,
               fit->rows[row].z);
    if (r->absolute)
        printf("  Absolute scale: the chart stood %s%.0f mm from the centre, turned %.0f degrees, in %.0f%% "
               "of the reference light\n",
               r->pose.triangulated ? "" : "(one camera cannot confirm it) ", lk_length(r->pose.centre_mm),
               acosf(lk_clamp(r->pose.normal.z, -1, 1)) * 180 / LK_PI, 100 * r->light);
    else
        printf("  No absolute scale: that takes the sequence \"chart\", shot in the stage\n");
    if (r->sighting->developed)
        printf("  Not raw: a camera's tone curve is not sRGB's, and no matrix undoes it. The greys are out "
               "of proportion by %.0f%%\n",
               100 * fit->grey_spread);
}

static lk_status print_results(lk_command *command, const lk_color_calibration *all, const lk_source *source,
                               const char *picture, lk_error *err) {
    bool fitted[LK_MAX_CAMERAS] = {0};
    json_t *results = json_array();
    (void)lk_command_end_progress(command);
    for (const lk_color_result *r = all->results; r < all->results + all->count; r++) {
        if (*source->rig_path) fitted[r->sighting->shot->camera] = true;
        if (command->json)
            results = lk_json_append(results, result_json(r));
        else
            print_result(r);
    }
    return lk_shots_finish(command, results, fitted, "saw no usable chart within 60 degrees of head on",
                           source, picture, err);
}

lk_status lk_calibrate_color(lk_command *command, int argc, char **argv, lk_error *err) {
    arguments given = {.values = "after-2014"};
    lk_command_parse(command, &parser, argc, argv, &given);
    lk_chart_values values;
    lk_source source = {0};
    lk_color_calibration calibration = {0};
    char picture[PATH_MAX];
    lk_status status;
    LK_TRY(lk_chart_values_read(&values, given.values, err));
    LK_TRY(lk_shots_open(&source, picture, &given.shots, "color", err));
    LK_TRY(lk_color_calibrate(&calibration, &source, &values, &command->job, err));
    if (*picture) LK_TRY(lk_color_plot(picture, &calibration, err));
    if (*source.rig_path) {
        LK_TRY(lk_color_apply(&source.take.rig, &calibration, err));
        LK_TRY(lk_rig_update(source.rig_path, &source.take.rig, err));
    }
    LK_TRY(print_results(command, &calibration, &source, picture, err));
done:
    lk_color_calibration_free(&calibration);
    lk_source_free(&source);
    return status;
}
