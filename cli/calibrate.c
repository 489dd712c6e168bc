// cli/calibrate.c: likeness calibrate STEP
#include "cli/calibrate/steps.h"

static const lk_command_entry steps[] = {
    {"target", "Write a chessboard or a grid of AprilTags to print", lk_calibrate_target},
    {"cameras", "Solve the lenses and poses from photographs of a target", lk_calibrate_cameras},
    {"lights", "Measure the lights on balls, and tie the rig to the stage", lk_calibrate_lights},
    {"polarizers", "Measure the leak, and find filters that are turned wrong", lk_calibrate_polarizers},
    {"flat", "Measure each camera's flat field", lk_calibrate_flat},
    {"color", "Fit each camera's colour matrix to a ColorChecker", lk_calibrate_color},
    {"import", "Read cameras from OpenCV or COLMAP files", lk_calibrate_import},
    {"export", "Write cameras as OpenCV or COLMAP files", lk_calibrate_export},
    {0}};

lk_status lk_command_calibrate(lk_command *command, int argc, char **argv, lk_error *err) {
    return lk_command_choose(command, steps,
                             "Calibrate a stage. Each step updates its own part of rig.json. The order is "
                             "cameras, lights, polarizers, flat, color."
                             "\v'likeness calibrate COMMAND --help' describes a command.",
                             argc, argv, err);
}
