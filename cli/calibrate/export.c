// cli/calibrate/export.c: likeness calibrate export RIG -o FILE.yml
#include "calib/cameras/colmap.h"
#include "calib/cameras/opencv.h"
#include "cli/calibrate/steps.h"

typedef struct {
    const char *rig, *output;
} arguments;

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *given = state->input;
    if (key == 'o')
        given->output = text;
    else if (key == ARGP_KEY_ARG && !given->rig)
        given->rig = text;
    else if (key != ARGP_KEY_END)
        return ARGP_ERR_UNKNOWN;
    else if (!given->rig)
        argp_error(state, "name the rig to export");
    else if (!given->output)
        argp_error(state, "name a .yml file for OpenCV, or a folder for COLMAP, with -o");
    else if (lk_has_extension(given->output, ".xml") || lk_has_extension(given->output, ".json") ||
             lk_has_extension(given->output, ".txt"))
        argp_error(state, "-o is %s, expected a .yml file for OpenCV, or a folder for COLMAP", given->output);
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "PATH", 0, "A .yml or .yaml file for OpenCV, or a folder for COLMAP", 0}, {0}},
    .parser = parse,
    .args_doc = "RIG -o PATH",
    .doc = "Write a rig's lenses and poses as OpenCV's YAML or as a COLMAP text model, in millimetres."};

lk_status lk_calibrate_export(lk_command *command, int argc, char **argv, lk_error *err) {
    arguments given = {0};
    lk_command_parse(command, &parser, argc, argv, &given);
    const bool opencv = lk_has_extension(given.output, ".yml") || lk_has_extension(given.output, ".yaml");
    lk_rig rig;
    lk_status status;
    LK_TRY(lk_rig_read(&rig, given.rig, err));
    if (rig.state == LK_RIG_UNCALIBRATED)
        LK_TRY(lk_fail(err, LK_BAD_INPUT,
                       "%s: its cameras are only guesses: run 'likeness calibrate cameras' first",
                       given.rig));
    LK_TRY(opencv ? lk_opencv_write(given.output, &rig, err) : lk_colmap_write(given.output, &rig, err));
    if (command->json)
        status = lk_command_print_result(
            command, given.output,
            json_pack("{ss si}", "format", opencv ? "opencv" : "colmap", "cameras", rig.camera_count), err);
    else
        printf("Wrote %s: %d camera%s for %s\n", given.output, rig.camera_count, lk_plural(rig.camera_count),
               opencv ? "OpenCV" : "COLMAP");
done:
    lk_rig_free(&rig);
    return status;
}
