// cli/calibrate/import.c: likeness calibrate import FILE... -o rig.json
#include "calib/cameras/colmap.h"
#include "calib/cameras/opencv.h"
#include "cli/calibrate/installed.h"
#include "cli/calibrate/steps.h"
#include "cli/values.h"
#include "core/memory.h"

#include <string.h>
#include <sys/stat.h>

enum { OPTION_SCALE = 256, OPTION_BASELINE, OPTION_SIZE, OPTION_NAMES };

typedef struct {
    const char *rig, *const *files;
    char *names;
    int file_count, size_px[2];
    double scale, baseline_mm;
} arguments;

static bool is_colmap(const char *path) {
    struct stat facts;

    return (!stat(path, &facts) && S_ISDIR(facts.st_mode)) || lk_has_extension(path, ".txt");
}

static void finish_parsing(const arguments *given, const struct argp_state *state) {
    if (!given->file_count)
        argp_error(state, "name OpenCV's .yml files, or the folder of a COLMAP model");
    else if (given->file_count > 1 && is_colmap(given->files[0]))
        argp_error(state, "give a COLMAP model as its one folder");
    else if (!given->rig)
        argp_error(state, "name the rig with -o FILE");
    else if (given->scale && given->baseline_mm)
        argp_error(state, "give --scale or --baseline, not both");
}

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *given = state->input;
    if (key == 'o')
        given->rig = text;
    else if (key == OPTION_NAMES)
        given->names = text;
    else if (key == OPTION_SIZE)
        lk_command_size(&given->size_px[0], &given->size_px[1], state, text, LK_MAX_CAMERA_SIDE);
    else if (key == OPTION_SCALE)
        given->scale = lk_command_number(state, "--scale", text, 1e-6, 1e6);
    else if (key == OPTION_BASELINE)
        given->baseline_mm = lk_command_number(state, "--baseline", text, 0.1, 1e6);
    else if (key == ARGP_KEY_END)
        finish_parsing(given, state);
    else if (key != ARGP_KEY_ARGS)
        return ARGP_ERR_UNKNOWN;
    else
        given->files = (const char *const *)state->argv + state->next,
        given->file_count = state->argc - state->next;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "FILE", 0, "The rig to write or update", 0},
            {"rig", 'o', NULL, OPTION_ALIAS, NULL, 0},
            {"scale", OPTION_SCALE, "MM", 0, "The files' unit of length, in millimetres: 1000 for metres", 0},
            {"baseline", OPTION_BASELINE, "MM", 0, "Instead: the distance between the first two cameras", 0},
            {"size", OPTION_SIZE, "WxH", 0, "The pictures' size in pixels, where an OpenCV file does not say",
             0},
            {"names", OPTION_NAMES, "A,B,...", 0, "Name the cameras, in their order", 0},
            {0}},
    .parser = parse,
    .args_doc = "FILE.yml... -o FILE\nCOLMAP_DIR -o FILE",
    .doc = "Read cameras from OpenCV's YAML (one camera, or a stereo pair's intrinsics and extrinsics) or "
           "from a "
           "COLMAP text model. A rig that exists keeps its lights and colours, but is marked as not tied to "
           "the stage."};

static lk_status rename_cameras(lk_exchange *exchange, char *names, lk_error *err) {
    int count = 0;
    for (const char *name; (name = strsep(&names, ",")); count++)
        if (count < exchange->count && lk_install_name(exchange->cameras, count, name, "--names", err))
            return LK_BAD_INPUT;
    if (count == exchange->count) return LK_OK;
    return lk_fail(err, LK_BAD_INPUT, "--names: gives %d, but the files hold %d", count, exchange->count);
}

static lk_status set_scale(lk_exchange *exchange, const arguments *given, lk_error *err) {
    const char *source = given->files[given->file_count - 1];
    const double baseline = exchange->count > 1 ? lk_exchange_baseline(exchange) : 0;
    if (given->scale) return lk_exchange_scale(exchange, given->scale, source, err);
    if (given->baseline_mm && baseline > 0)
        return lk_exchange_scale(exchange, given->baseline_mm / baseline, source, err);
    if (given->baseline_mm)
        return lk_fail(err, LK_BAD_INPUT, "%s: --baseline needs two cameras that stand apart", source);
    if (exchange->in_millimetres || exchange->count == 1) return LK_OK;
    return lk_fail(
        err, LK_BAD_INPUT,
        "%s: does not say what its unit of length is; %s and %s stand %.5g apart. Give that unit with "
        "--scale (1 for millimetres), or their true distance with --baseline",
        source, exchange->cameras[0].name, exchange->cameras[1].name, baseline);
}

static lk_status print_result(lk_command *command, const lk_exchange *exchange,
                              const lk_install_result *installed, const char *rig_path, lk_error *err) {
    json_t *names = json_array();
    for (const lk_rig_camera *camera = exchange->cameras; camera < exchange->cameras + exchange->count;
         camera++) {
        names = lk_json_append(names, json_string(camera->name));
        if (!command->json)
            printf("%s: %dx%d pixels, focal length %.1f px\n", camera->name, camera->camera.width,
                   camera->camera.height, camera->camera.focal_px[0]);
    }
    json_t *result = lk_json_set(json_object(), "cameras", names);
    if (exchange->count > 1)
        result = lk_json_set(result, "baseline_mm", json_real(lk_exchange_baseline(exchange)));
    if (command->json)
        return lk_command_print_result(command, rig_path, lk_installed_add(result, installed), err);
    json_decref(result);
    if (exchange->count > 1) printf("The first two stand %.3f mm apart\n", lk_exchange_baseline(exchange));
    lk_installed_print(installed, rig_path);
    return LK_OK;
}

lk_status lk_calibrate_import(lk_command *command, int argc, char **argv, lk_error *err) {
    arguments given = {0};
    lk_command_parse(command, &parser, argc, argv, &given);
    lk_exchange *exchange;
    lk_rig rig = {0};
    lk_install_result installed;
    lk_status status;
    LK_TRY(LK_ALLOCATE(exchange, 1, err));
    LK_TRY(is_colmap(given.files[0])
               ? lk_colmap_read(exchange, given.files[0], err)
               : lk_opencv_read(exchange, given.files, given.file_count, given.size_px, err));
    if (given.names) LK_TRY(rename_cameras(exchange, given.names, err));
    LK_TRY(set_scale(exchange, &given, err));
    LK_TRY(lk_install_open(&rig, given.rig, exchange->cameras, exchange->count, err));
    LK_TRY(lk_install_cameras(&installed, &rig, given.rig, exchange->cameras, exchange->count, false, err));
    status = print_result(command, exchange, &installed, given.rig, err);
done:
    free(exchange);
    lk_rig_free(&rig);
    return status;
}
