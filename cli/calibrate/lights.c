// cli/calibrate/lights.c: likeness calibrate lights TAKE, or DIR...
#include "calib/lights/pictures.h"
#include "calib/lights/summary.h"
#include "calib/places.h"
#include "cli/calibrate/ball_options.h"
#include "cli/calibrate/steps.h"

#include <stdio.h>
#include <string.h>

enum { OPTION_MATTE = 256, OPTION_FOCAL };

typedef struct {
    lk_ball_request request;
    const char *const *folders;
    int folder_count;
    double focal_px;
} arguments;

static void finish_parsing(arguments *given, const struct argp_state *state) {
    lk_ball_request *request = &given->request;
    if (!given->folder_count)
        argp_error(state, "name a take of the balls, or folders of photographs of a mirror ball");
    else if (given->folder_count == 1 && lk_places_is_take(given->folders[0]))
        request->take = given->folders[0];
    if (request->take && given->focal_px > 0)
        argp_error(state, "--focal-px is for folders; a take's rig has its lenses");
    if (!request->take && (request->rig || request->stage || request->diameters.glossy_mm > 0 ||
                           request->diameters.matte_mm > 0))
        argp_error(state, "--rig, --stage and the diameters are for a take, and no take.json was given");
}

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *given = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &given->request;
    else if (key == OPTION_MATTE)
        given->request.diameters.matte_mm =
            (float)lk_command_number(state, "--matte-diameter", text, 1, 2000);
    else if (key == OPTION_FOCAL)
        given->focal_px = lk_command_number(state, "--focal-px", text, 100, 1e7);
    else if (key == ARGP_KEY_END)
        finish_parsing(given, state);
    else if (key == ARGP_KEY_ARGS)
        given->folders = (const char *const *)state->argv + state->next,
        given->folder_count = state->argc - state->next;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"matte-diameter", OPTION_MATTE, "MM", 0, "Of the matte ball, if it differs from --diameter", 0},
            {"focal-px", OPTION_FOCAL, "PIXELS", 0,
             "For folders: the focal length (default: the camera is far away)", 0},
            {0}},
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &lk_ball_parser}, {0}},
    .args_doc = "TAKE\nDIR...",
    .doc =
        "Measure each light's position, gain and response in a take of the sequence \"lights\", name those "
        "that are dead, "
        "weak or miswired, and tie the rig to the stage."
        "\vGiven plain folders, each with one photograph of a mirror ball for each light, it needs no rig "
        "and prints "
        "the lights' directions: x right, y up, z toward the camera."};

static void print_directions(const lk_directions *found) {
    for (int p = 0; p < found->probe_count; p++)
        for (int b = 0; b < found->probes[p].ball_count; b++) {
            const lk_outline *ball = &found->probes[p].balls[b];
            printf("Folder %d has a ball at %.2f, %.2f, of radius %.2f px\n", p + 1, ball->centre_px.x,
                   ball->centre_px.y, ball->radius_px);
        }
    for (int i = 0; i < found->light_count; i++) {
        const lk_light_direction *light = &found->lights[i];
        const char *name = strrchr(found->probes[0].album.paths[i], '/') + 1;
        if (light->balls)
            printf("%4d %8.4f %8.4f %8.4f  %s", i, light->direction.x, light->direction.y, light->direction.z,
                   name);
        else
            printf("%4d %26s  %s", i, "no highlight", name);
        if (light->balls > 1) printf(": the balls differ by %.2f degrees", light->spread_deg);
        printf("\n");
    }
}

static lk_status find_directions(lk_command *command, const arguments *given, lk_error *err) {
    lk_directions found;
    lk_status status;
    LK_TRY(
        lk_directions_find(&found, given->folders, given->folder_count, given->focal_px, &command->job, err));
    if (given->request.picture) LK_TRY(lk_picture_directions(given->request.picture, &found, err));
    (void)lk_command_end_progress(command);
    if (command->json)
        status = lk_command_print_result(command, NULL, lk_summary_directions_json(&found), err);
    else
        print_directions(&found);
done:
    lk_directions_free(&found);
    return status;
}

static void print_unmeasured(const lk_light_calibration *result, bool gains, const char *heading) {
    bool any = false;
    for (int i = 0; i < result->survey.light_count; i++) {
        if (gains ? result->verdicts[i].gain_measured : result->verdicts[i].placed) continue;
        printf("%s %d", any ? "" : heading, i);
        any = true;
    }
    if (any) printf("\n");
}

static bool has_absolute_color(const lk_rig *rig) {
    for (int c = 0; c < rig->camera_count; c++)
        if (rig->cameras[c].has_color_matrix && !rig->cameras[c].color_is_relative) return true;
    return false;
}

static void print_calibration(const lk_light_calibration *result, const lk_ball_sitting *sitting) {
    const lk_ball_survey *survey = &result->survey;
    for (int b = 0; b < survey->balls.count; b++) {
        const lk_ball *ball = &survey->balls.items[b];
        printf("A %s ball of %.2f mm at %.1f, %.1f, %.1f\n", ball->glossy ? "mirror" : "matte",
               2 * ball->radius_mm, ball->centre_mm.x, ball->centre_mm.y, ball->centre_mm.z);
    }
    printf("Placed %d of %d lights, %.0f mm from the centre, to about %.2f degrees; %d highlights fit to "
           "%.3f px\n",
           result->placed, survey->light_count, result->radius_mm, result->uncertainty_deg, result->sightings,
           result->rms_px);
    if (sitting->design.light_count)
        printf("They stand %.1f mm from their designed places (rms)\n", result->rms_shift_mm);
    print_unmeasured(result, false,
                     sitting->design.light_count ? "Not placed, so left as designed:"
                                                 : "Not placed, so left out:");
    if (survey->matte_ball < 0) {
        printf("No matte ball was found, so every gain is left at 1\n");
    } else {
        printf("Measured %d gains, which vary by %.1f%%\n", result->gains_measured,
               100 * result->gain_spread);
        print_unmeasured(result, true, "Gain not measured, so left at 1:");
    }
    for (int i = 0; i < survey->light_count; i++)
        for (lk_light_fault fault = 0; fault < LK_FAULT_COUNT; fault++)
            if (result->verdicts[i].faults[fault])
                printf("fault:  %s\n", lk_summary_fault(&result->verdicts[i], i, fault).text);
    if (has_absolute_color(&sitting->rig))
        printf("The albedo's scale was fixed under the earlier lights: shoot the chart, and run 'likeness "
               "calibrate color' again\n");
    printf("Drew %s\nWrote %s, tied to the stage\n", sitting->picture_path, sitting->rig_path);
}

lk_status lk_calibrate_lights(lk_command *command, int argc, char **argv, lk_error *err) {
    arguments given = {0};
    lk_command_parse(command, &parser, argc, argv, &given);
    if (!given.request.take) return find_directions(command, &given, err);
    lk_ball_sitting sitting;
    lk_light_calibration result = {0};
    lk_status status;
    LK_TRY(lk_ball_sitting_read(&sitting, &given.request, "lights", err));
    LK_TRY(lk_lights_calibrate(&result, &sitting.rig, &sitting.take, &sitting.design, given.request.diameters,
                               &command->job, err));
    LK_TRY(lk_picture_lights(sitting.picture_path, &result, &sitting.rig, &sitting.design, err));
    LK_TRY(lk_rig_update(sitting.rig_path, &sitting.rig, err));
    (void)lk_command_end_progress(command);
    if (command->json)
        status = lk_command_print_result(command, sitting.rig_path,
                                         lk_json_set(lk_summary_lights_json(&result, &sitting.rig), "picture",
                                                     lk_json_from_text(sitting.picture_path)),
                                         err);
    else
        print_calibration(&result, &sitting);
done:
    lk_light_calibration_free(&result);
    lk_ball_sitting_free(&sitting);
    return status;
}
