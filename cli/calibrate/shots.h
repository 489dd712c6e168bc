// cli/calibrate/shots.h: the arguments that `calibrate color` and `calibrate flat` share.
#pragma once
#include "calib/color/source.h"
#include "cli/command.h"

typedef struct {
    char **paths;
    int count;
    const char *rig, *camera, *picture;
} lk_shots_arguments;

// A child parser, whose input is an lk_shots_arguments.
extern const struct argp lk_shots_parser;

// Also says where the step's picture goes, which is empty if there is neither --picture nor a rig. The caller
// frees `out`, after a failure too.
LK_MUST_CHECK lk_status lk_shots_open(lk_source *out, char picture[PATH_MAX],
                                      const lk_shots_arguments *arguments, const char *step, lk_error *err);

// Ends a step's report, and releases `results`, the list for --json. A camera that has photographs but was
// not `fitted` is named, with `excuse`.
LK_MUST_CHECK lk_status lk_shots_finish(lk_command *command, json_t *results,
                                        const bool fitted[LK_MAX_CAMERAS], const char *excuse,
                                        const lk_source *source, const char *picture, lk_error *err);
