// cli/calibrate/cameras.c: likeness calibrate cameras --board 9x6 --square 25 -o rig.json DIR...
#include "calib/cameras/flaws.h"
#include "calib/cameras/judge.h"
#include "calib/cameras/picture.h"
#include "calib/cameras/solve.h"
#include "calib/cameras/summary.h"
#include "calib/places.h"
#include "cli/calibrate/installed.h"
#include "cli/calibrate/steps.h"
#include "core/file.h"

#include <malloc.h>

enum { OPTION_BOARD = 256, OPTION_SQUARE, OPTION_LENGTH, OPTION_PICTURE };

typedef struct {
    const char *board_text, *rig, *picture, *const *folders;
    int folder_count;
    double square_mm, length_mm;
    lk_board board;
    bool is_take;
} arguments;

static void finish_parsing(arguments *given, const struct argp_state *state) {
    lk_error err;
    if (!given->folder_count)
        argp_error(state, "name a folder of photographs for each camera, or a take");
    else if (!given->board_text)
        argp_error(state, "--board is missing: give the inner corners, such as 9x6");
    else if (!given->square_mm && !given->length_mm)
        argp_error(state, "give the board's size with --square or --length");
    else if (lk_board_parse(&given->board, given->board_text, given->square_mm, &err))
        argp_error(state, "%s", err.message);
    else
        given->is_take = given->folder_count == 1 && lk_places_is_take(given->folders[0]);
    if (!given->rig && !given->is_take)
        argp_error(state, "name the rig with -o FILE, since %s is not a take", given->folders[0]);
    if (!given->length_mm) return;
    lk_board_set_length(&given->board, given->length_mm);
    // Printers stretch by a few per cent when told to fit the page, but never by a whole square.
    if (given->square_mm && fabs(given->board.square_mm / given->square_mm - 1) > 0.08)
        argp_error(state,
                   "--length %g makes a square %.4g mm, not %g: measure from a row's first point to its last",
                   given->length_mm, given->board.square_mm, given->square_mm);
}

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *given = state->input;
    if (key == 'o')
        given->rig = text;
    else if (key == OPTION_BOARD)
        given->board_text = text;
    else if (key == OPTION_PICTURE)
        given->picture = text;
    else if (key == OPTION_SQUARE)
        given->square_mm = lk_command_number(state, "--square", text, 0.2, 1000);
    else if (key == OPTION_LENGTH)
        given->length_mm = lk_command_number(state, "--length", text, 2, 20000);
    else if (key == ARGP_KEY_END)
        finish_parsing(given, state);
    else if (key != ARGP_KEY_ARGS)
        return ARGP_ERR_UNKNOWN;
    else
        given->folders = (const char *const *)state->argv + state->next,
        given->folder_count = state->argc - state->next;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"board", OPTION_BOARD, "BOARD", 0,
             "A chessboard's inner corners, such as 9x6; or tags, such as tags:6x4", 0},
            {"square", OPTION_SQUARE, "MM", 0, "The side of a square, or of a tag", 0},
            {"length", OPTION_LENGTH, "MM", 0,
             "Instead, and better: the measured distance from the first point of a row to its last", 0},
            {"output", 'o', "FILE", 0, "The rig to write or update (default for a take: its session's)", 0},
            {"rig", 'o', NULL, OPTION_ALIAS, NULL, 0},
            {"picture", OPTION_PICTURE, "FILE.png", 0,
             "Draw the residuals here, even if they are refused (default: calibration/cameras.png beside the "
             "rig)",
             0},
            {0}},
    .parser = parse,
    .args_doc = "DIR...\nTAKE",
    .doc =
        "Solve the cameras' lenses and poses from photographs of a board. Each DIR holds one camera's and "
        "gives "
        "it its name; shots pair up in the order of the files' names. A rig that exists keeps its lights and "
        "colours, but is marked as not tied to the stage."};

typedef struct {
    char rig_path[PATH_MAX], picture_path[PATH_MAX];
    lk_sightings sightings;
    lk_model model;
    lk_review review;
    lk_install_result installed;
} calibration;

static lk_status list_photographs(calibration *work, const arguments *given, lk_error *err) {
    if (!given->is_take)
        return lk_sightings_from_folders(&work->sightings, given->folders, given->folder_count, err);
    lk_take take;
    lk_status status = lk_take_read(&take, given->folders[0], NULL, err);
    if (!status) status = lk_sightings_from_take(&work->sightings, &take, err);
    if (!status && !given->rig) status = lk_places_rig(work->rig_path, given->folders[0], err);
    lk_take_free(&take);
    return status;
}

static void print_warning(void *context, const char *warning) { lk_command_warn(context, "%s", warning); }

static void add_warning(void *context, const char *warning) {
    json_t **list = context;
    *list = lk_json_append(*list, lk_json_from_text(warning));
}

static void print_camera(const calibration *work, int c) {
    const lk_camera_review *review = &work->review.cameras[c];
    const double *lens = work->model.cameras[c].lens, *sigma = review->lens_sigma;
    const lk_rig_camera camera = lk_summary_camera(&work->review, &work->model, &work->sightings, c);
    printf("%s: %.3f px in %d of %d photographs, covering %.0f%% of the picture\n", camera.name,
           review->residuals.rms_px, review->views, review->photographs, 100 * review->coverage);
    printf("  focal length %.1f +- %.2g px, centre %.1f +- %.2g, %.1f +- %.2g, k1 %.3f +- %.2g\n",
           lens[LK_FOCAL], sigma[LK_FOCAL], lens[LK_CENTRE_X], sigma[LK_CENTRE_X], lens[LK_CENTRE_Y],
           sigma[LK_CENTRE_Y], lens[LK_K1], sigma[LK_K1]);
    const double corner_px = hypot(camera.camera.width, camera.camera.height) / 2;
    if (camera.lateral_color[0] != 0 || camera.lateral_color[1] != 0)
        printf("  lateral colour at the corners: red %+.2f px, blue %+.2f px\n",
               camera.lateral_color[0] * corner_px, camera.lateral_color[1] * corner_px);
    if (c)
        printf("  baseline to %s %.3f +- %.2g mm\n", work->sightings.cameras[0].name,
               review->baseline_mm.value, review->baseline_mm.sigma);
}

static void print_text(const calibration *work) {
    const lk_residuals *all = &work->review.residuals;
    const double *shape = work->model.shape;
    printf("rms_px %.4f\n%d corners in %d shots", all->rms_px, all->corners, work->sightings.shot_count);
    if (all->down_weighted)
        printf("; %d were down-weighted, and the rest give %.4f px\n", all->down_weighted,
               all->inlier_rms_px);
    else
        printf("; none was down-weighted\n");
    for (int c = 0; c < work->model.camera_count; c++) print_camera(work, c);
    printf("The board is bowed by %.2f and %.2f mm, twisted by %.2f mm and stretched by %.3f%%\n",
           shape[LK_BOW_X], shape[LK_BOW_Y], shape[LK_TWIST], 100 * shape[LK_STRETCH]);
    double flaws_mm[2];
    lk_flaws_size(flaws_mm, &work->model);
    if (work->model.has_flaws)
        printf("Its points lie %.2g mm from their places, and %.2g mm off its surface; ignoring that leaves "
               "%.4f px\n",
               flaws_mm[0], flaws_mm[1], work->model.flawless_rms_px);
    if (work->review.length_sigma > 0)
        printf("Lengths are good to %.2g%%, if the board's size is right\n", 100 * work->review.length_sigma);
    printf("Drew %s\n", work->picture_path);
    lk_installed_print(&work->installed, work->rig_path);
}

static lk_status print_result(lk_command *command, const calibration *work, lk_error *err) {
    (void)lk_command_end_progress(command);
    lk_judge_warn(print_warning, command, &work->review, &work->model, &work->sightings);
    if (!command->json) return print_text(work), LK_OK;
    json_t *result = lk_summary_json(&work->review, &work->model, &work->sightings), *warnings = json_array();
    lk_judge_warn(add_warning, &warnings, &work->review, &work->model, &work->sightings);
    result = lk_json_set(result, "picture", lk_json_from_text(work->picture_path));
    result = lk_json_set(result, "warnings", warnings);
    return lk_command_print_result(command, work->rig_path, lk_installed_add(result, &work->installed), err);
}

static lk_status write_rig(calibration *work, lk_rig *rig, lk_error *err) {
    lk_rig_camera cameras[LK_SIGHTINGS_MAX_CAMERAS];
    const int count = work->model.camera_count;
    for (int c = 0; c < count; c++)
        cameras[c] = lk_summary_camera(&work->review, &work->model, &work->sightings, c);
    return lk_install_cameras(&work->installed, rig, work->rig_path, cameras, count, true, err);
}

// Each photograph takes the memory that the last one gave back. Fresh pages would cost a fifth of the time.
static void keep_freed_memory(void) {
    (void)mallopt(M_ARENA_MAX, 1), (void)mallopt(M_MMAP_MAX, 0), (void)mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

lk_status lk_calibrate_cameras(lk_command *command, int argc, char **argv, lk_error *err) {
    keep_freed_memory();
    arguments given = {0};
    lk_command_parse(command, &parser, argc, argv, &given);
    calibration work = {0};
    lk_rig rig = {0};
    lk_status status;
    if (given.rig) LK_TRY(lk_path_format(work.rig_path, err, "%s", given.rig));
    LK_TRY(list_photographs(&work, &given, err));
    LK_TRY(lk_places_picture(work.picture_path, given.picture, work.rig_path, "cameras", err));
    LK_TRY(lk_install_open(&rig, work.rig_path, work.sightings.cameras, work.sightings.camera_count, err));
    LK_TRY(lk_sightings_find(&work.sightings, &given.board, &command->job, err));
    LK_TRY(lk_solve_cameras(&work.model, &work.sightings, &command->job, err));
    LK_TRY(lk_review_cameras(&work.review, &work.model, &work.sightings, &command->job, err));
    const lk_status verdict = lk_judge_cameras(&work.review, &work.model, &work.sightings, err);
    if (!verdict || given.picture)
        LK_TRY(lk_picture_cameras(work.picture_path, &work.review, &work.model, &work.sightings, err));
    LK_TRY(verdict);
    LK_TRY(write_rig(&work, &rig, err));
    status = print_result(command, &work, err);
done:
    lk_rig_free(&rig);
    lk_solve_free(&work.model);
    lk_sightings_free(&work.sightings);
    return status;
}
