// cli/calibrate/polarizers.c: likeness calibrate polarizers TAKE, or --tune LIGHT
#include "calib/lights/pictures.h"
#include "calib/lights/summary.h"
#include "cli/calibrate/ball_options.h"
#include "cli/calibrate/steps.h"
#include "cli/stage_options.h"
#include "cli/studio/tune.h"
#include "core/file.h"

enum { OPTION_TUNE = 256, OPTION_READINGS };

typedef struct {
    lk_ball_request request; // when tuning, its take is the session
    int light, readings;
} arguments;

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *given = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &given->request;
    else if (key == OPTION_TUNE)
        given->light = lk_command_count(state, "--tune", text, 0, LK_STAGE_MAX_LIGHTS - 1);
    else if (key == OPTION_READINGS)
        given->readings = lk_command_count(state, "--readings", text, 1, 100000);
    else if (key == ARGP_KEY_ARG && !given->request.take)
        given->request.take = text;
    else if (key != ARGP_KEY_END)
        return ARGP_ERR_UNKNOWN;
    else if (given->light < 0 && !given->request.take)
        argp_error(state, "name a take of the balls, or --tune and a light");
    else if (given->light < 0 ? given->readings : given->request.picture != NULL)
        argp_error(state, "--readings goes with --tune, and --picture with a take");
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){{"tune", OPTION_TUNE, "LIGHT", 0,
                                      "Shoot this light again and again, and print its leak until Ctrl-C", 0},
                                     {"readings", OPTION_READINGS, "N", 0, "Stop tuning after N readings", 0},
                                     {0}},
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &lk_ball_parser}, {0}},
    .args_doc = "TAKE\n--tune LIGHT [SESSION]",
    .doc = "Measure each camera's leak in a take of the sequence \"polarizers\", and name the lights whose "
           "filters are turned "
           "wrong. Turns are as seen from the stage's centre. Calibrate the lights first."};

static lk_status print_reading(const lk_command *command, const lk_filter_verdict *reading,
                               const lk_tuning *tuning, lk_error *err) {
    const lk_ball_views *set = &tuning->pairs.set;
    if (command->json) return lk_command_print_json(lk_summary_filter_json(reading, set), err);
    printf("light %d: leak %.3f in %s, where %.3f is due: %s\n", tuning->light, reading->leak,
           set->views[reading->view].calibration.name, reading->due_leak,
           reading->wrong ? lk_summary_turn(reading, tuning->design.banks).text : "good");
    return LK_OK;
}

static lk_status tune(const lk_command *command, const arguments *given, lk_error *err) {
    const lk_ball_request *request = &given->request;
    const char *session = request->take ? request->take : ".";
    char rig_path[PATH_MAX];
    lk_stage stage;
    lk_tuning tuning = {0};
    lk_status status;
    LK_TRY(lk_stage_choose(&stage, request->stage, session, err));
    LK_TRY(lk_path_join(rig_path, session, "rig.json", err));
    LK_TRY(lk_tuning_open(&tuning, &stage, session, request->rig ? request->rig : rig_path, given->light,
                          request->diameters, err));
    // main() reports a failed write.
    for (int i = 0; (!given->readings || i < given->readings) && !fflush(stdout); i += given->readings > 0) {
        lk_filter_verdict reading;
        LK_TRY(lk_tuning_read(&reading, &tuning, &command->job, err));
        LK_TRY(print_reading(command, &reading, &tuning, err));
    }
done:
    lk_tuning_close(&tuning);
    lk_stage_free(&stage);
    return status;
}

static void print_calibration(const lk_polarizer_calibration *result, const lk_ball_sitting *sitting) {
    const lk_ball_views *set = &result->pairs.set;
    const bool linear = result->filters.finish != LK_FINISH_NEUTRAL;
    for (int v = 0; v < set->count; v++) {
        const lk_camera_filter *filter = &result->filters.cameras[v];
        printf("%s: ", set->views[v].calibration.name);
        if (!result->seen[v])
            printf("too few highlights, so its leak is left as it was");
        else
            printf("the filters leak %.4f red, %.4f green, %.4f blue", filter->leak[0], filter->leak[1],
                   filter->leak[2]);
        if (result->seen[v] && linear)
            printf("; its own is %+.1f degrees from level", filter->turn_rad * (180 / LK_PI));
        printf("\n");
    }
    if (!linear) printf("Every highlight is put out alike, as by circular polarisers\n");
    printf("Measured the filters of %d of %d lights; %d turned wrong\n", result->measured,
           sitting->rig.light_count, result->wrong);
    for (int i = 0; i < sitting->rig.light_count; i++) {
        const lk_filter_verdict *verdict = &result->verdicts[i];
        if (verdict->wrong)
            printf("fault:  light %d leaks %.3f where %.3f is due: %s\n", i, verdict->leak, verdict->due_leak,
                   lk_summary_turn(verdict, sitting->design.banks).text);
    }
    for (int i = 0, listed = 0; i < sitting->rig.light_count; i++) {
        if (result->verdicts[i].measured) continue;
        printf("%s %d", listed++ ? "" : "Not measured:", i);
        if (listed + result->measured == sitting->rig.light_count) printf("\n");
    }
    printf("Drew %s\nWrote %s\n", sitting->picture_path, sitting->rig_path);
}

lk_status lk_calibrate_polarizers(lk_command *command, int argc, char **argv, lk_error *err) {
    arguments given = {.light = -1};
    lk_command_parse(command, &parser, argc, argv, &given);
    if (given.light >= 0) return tune(command, &given, err);
    lk_ball_sitting sitting;
    lk_polarizer_calibration result = {0};
    lk_status status;
    LK_TRY(lk_ball_sitting_read(&sitting, &given.request, "polarizers", err));
    LK_TRY(lk_polarizers_calibrate(&result, &sitting.rig, &sitting.take, &sitting.design,
                                   given.request.diameters, &command->job, err));
    LK_TRY(lk_picture_polarizers(sitting.picture_path, &result, err));
    LK_TRY(lk_rig_update(sitting.rig_path, &sitting.rig, err));
    (void)lk_command_end_progress(command);
    if (command->json)
        status = lk_command_print_result(command, sitting.rig_path,
                                         lk_json_set(lk_summary_polarizers_json(&result), "picture",
                                                     lk_json_from_text(sitting.picture_path)),
                                         err);
    else
        print_calibration(&result, &sitting);
done:
    lk_polarizer_calibration_free(&result);
    lk_ball_sitting_free(&sitting);
    return status;
}
