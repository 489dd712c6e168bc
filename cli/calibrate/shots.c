#include "cli/calibrate/shots.h"

#include "calib/places.h"
#include "core/file.h"

enum { OPTION_RIG = 0x300, OPTION_CAMERA, OPTION_PICTURE };

static error_t parse(int key, char *text, struct argp_state *state) {
    lk_shots_arguments *arguments = state->input;
    switch (key) {
    case OPTION_RIG:
        arguments->rig = text;
        return 0;
    case OPTION_CAMERA:
        arguments->camera = text;
        return 0;
    case OPTION_PICTURE:
        arguments->picture = text;
        return 0;
    case ARGP_KEY_ARGS:
        arguments->paths = state->argv + state->next, arguments->count = state->argc - state->next;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name a take, or photographs");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"rig", OPTION_RIG, "FILE", 0, "The rig to update (default: the session's)", 0},
    {"camera", OPTION_CAMERA, "NAME", 0,
     "The camera that shot the photographs, or the only one to take from a take", 0},
    {"picture", OPTION_PICTURE, "FILE.png", 0,
     "Draw the result here (default: in calibration/ beside the rig)", 0},
    {0}};

const struct argp lk_shots_parser = {.options = options, .parser = parse};

lk_status lk_shots_open(lk_source *out, char picture[PATH_MAX], const lk_shots_arguments *arguments,
                        const char *step, lk_error *err) {
    const lk_status status =
        lk_source_open(out, arguments->paths, arguments->count, arguments->rig, arguments->camera, err);
    if (status) return status;
    *picture = 0;
    return arguments->picture || *out->rig_path
               ? lk_places_picture(picture, arguments->picture, out->rig_path, step, err)
               : LK_OK;
}

lk_status lk_shots_finish(lk_command *command, json_t *results, const bool fitted[LK_MAX_CAMERAS],
                          const char *excuse, const lk_source *source, const char *picture, lk_error *err) {
    json_t *passed_over = json_array();
    for (const lk_source_shot *shot = source->shots; shot < source->shots + source->count; shot++) {
        if (shot->camera < 0 || fitted[shot->camera] ||
            (shot > source->shots && shot[-1].camera == shot->camera))
            continue;
        const char *name = source->take.rig.cameras[shot->camera].name;
        lk_command_warn(command, "camera \"%s\" %s; it is left as it was", name, excuse);
        passed_over = lk_json_append(passed_over, json_string(name));
    }
    json_t *all = json_pack("{so so so}", "picture", lk_json_from_text(*picture ? picture : NULL), "cameras",
                            results, "passed_over", passed_over);
    if (command->json)
        return lk_command_print_result(command, *source->rig_path ? source->rig_path : NULL, all, err);
    json_decref(all);
    if (*picture) printf("Drew %s\n", picture);
    if (*source->rig_path) printf("Wrote %s\n", source->rig_path);
    return LK_OK;
}
