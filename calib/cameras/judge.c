#include "calib/cameras/judge.h"

#include "calib/cameras/link.h"
#include "calib/cameras/solve.h"

#include <limits.h>

// Each pair is the point of refusal, and that of a warning.
enum { REFUSE, WARN };
static const double least_tilt_deg[2] = {10, 30}, least_coverage[2] = {0.15, 0.5};
static const double most_focal_sigma[2] = {0.03, 0.005}, most_length_sigma[2] = {0.005, 0.0005};
static const double most_astray[2] = {0.25, 0.05}, share_of_limit[2] = {1, 0.5};
static const int least_views[2] = {LK_SOLVE_LEAST_VIEWS, 8};

static const double notable_stretch = 5e-4;

// The most that corners may stray, as a root mean square, in a picture of this camera's size.
static double stray_limit_px(const lk_model_camera *camera) {
    return fmax(1, lk_max_int(camera->width, camera->height) / 3000.0);
}

// The third of the picture, each way, that holds fewest corners.
static const char *emptiest_part(const lk_camera_review *review) {
    static const char *const names[9] = {"top left", "top",         "top right", "left",        "middle",
                                         "right",    "bottom left", "bottom",    "bottom right"};
    int least = INT_MAX, emptiest = 0;
    for (int part = 0; part < 9; part++) {
        const int size = (LK_COVERAGE_CELLS + 2) / 3, left = part % 3 * (LK_COVERAGE_CELLS - size) / 2;
        const int top = part / 3 * (LK_COVERAGE_CELLS - size) / 2;
        int count = 0;
        for (int i = 0; i < size * size; i++) count += review->covered[top + i / size][left + i % size];
        if (count < least) least = count, emptiest = part;
    }
    return names[emptiest];
}

// Whether the picture still grows outward at its furthest corner. If not, no ray leads there.
static bool reaches_corners(const lk_model_camera *camera) {
    const double *lens = camera->lens;
    const double needed = hypot(fmax(lens[LK_CENTRE_X], camera->width - 1 - lens[LK_CENTRE_X]),
                                fmax(lens[LK_CENTRE_Y], camera->height - 1 - lens[LK_CENTRE_Y])) /
                          lens[LK_FOCAL];
    double reached = 0;
    for (int step = 1; step <= 400 && reached < needed; step++) {
        const double r = needed * step / 100, r2 = r * r;
        const double bent = r * (1 + r2 * (lens[LK_K1] + r2 * (lens[LK_K2] + r2 * lens[LK_K3])));
        if (bent < reached) break;
        reached = bent;
    }
    return reached >= needed;
}

// Each of these describes a fault of one camera in `out`, if it has it to this degree.
typedef bool camera_check(lk_error *out, const lk_camera_review *review, const lk_model_camera *camera,
                          int degree);

static bool few_views(lk_error *out, const lk_camera_review *review, const lk_model_camera *camera,
                      int degree) {
    (void)camera;
    const int count = review->views - review->left_out;
    lk_error_set(out, "only %d photographs of the board could be used. Shoot a dozen or more", count);
    return count < least_views[degree];
}

static bool unpaired(lk_error *out, const lk_camera_review *review, const lk_model_camera *camera,
                     int degree) {
    (void)camera;
    lk_error_set(
        out,
        "in %d of %d shots it shows the board somewhere else than the other cameras do. Check that the "
        "files pair up in name order, that the board was still and that no camera was moved",
        review->unpaired, review->shared);
    return degree == REFUSE && review->unpaired > 1 &&
           review->unpaired > most_astray[REFUSE] * review->shared;
}

static bool large_residuals(lk_error *out, const lk_camera_review *review, const lk_model_camera *camera,
                            int degree) {
    const lk_residuals *residuals = &review->residuals;
    const double limit_px = share_of_limit[degree] * stray_limit_px(camera);
    lk_error_set(
        out,
        "corners lie %.2f px from the solution, where %.2g at most is expected. Check that the shots pair "
        "up, that the board is stiff, sharp and still, and that zoom, focus and stabiliser are locked",
        residuals->inlier_rms_px, limit_px);
    return !(residuals->inlier_rms_px <= limit_px);
}

static bool many_outliers(lk_error *out, const lk_camera_review *review, const lk_model_camera *camera,
                          int degree) {
    const lk_residuals *residuals = &review->residuals;
    lk_error_set(
        out,
        "%d of %d corners fit far worse than the rest. Shoot again without glare, shadows or blur on the "
        "board, and with zoom and focus locked",
        residuals->down_weighted, residuals->corners);
    return residuals->down_weighted > most_astray[degree] * residuals->corners &&
           residuals->rms_px > stray_limit_px(camera) / 4;
}

static bool poses_alike(lk_error *out, const lk_camera_review *review, const lk_model_camera *camera,
                        int degree) {
    (void)camera;
    lk_error_set(
        out,
        "the board's poses are too alike, all within %.0f degrees. Shoot it tilted by 30 to 45 degrees: "
        "left, right, up and down",
        review->tilt_deg);
    return review->tilt_deg < least_tilt_deg[degree];
}

static bool poor_coverage(lk_error *out, const lk_camera_review *review, const lk_model_camera *camera,
                          int degree) {
    (void)camera;
    lk_error_set(
        out,
        "the board covered only %.0f%% of the picture. Shoot it nearer, or toward the edges, above all at "
        "the %s",
        100 * review->coverage, emptiest_part(review));
    return review->coverage < least_coverage[degree];
}

static bool loose_focal(lk_error *out, const lk_camera_review *review, const lk_model_camera *camera,
                        int degree) {
    const double share = review->lens_sigma[LK_FOCAL] / camera->lens[LK_FOCAL];
    lk_error_set(
        out,
        "the focal length is uncertain by %.2g%%. Shoot more, with the board filling the picture and "
        "tilted by 30 to 45 degrees",
        100 * fmin(share, 0.99));
    return !(share <= most_focal_sigma[degree]);
}

static bool folded(lk_error *out, const lk_camera_review *review, const lk_model_camera *camera, int degree) {
    (void)review;
    lk_error_set(out,
                 "the distortion folds back before the picture's corners, so they cannot be used. Shoot the "
                 "board reaching into each corner");
    return degree == WARN && !reaches_corners(camera);
}

// A cause comes before its effects.
static camera_check *const camera_checks[] = {few_views,   unpaired,      large_residuals, many_outliers,
                                              poses_alike, poor_coverage, loose_focal,     folded};
enum { CHECK_COUNT = sizeof camera_checks / sizeof *camera_checks };

static bool loose_lengths(lk_error *out, const lk_review *review, int degree) {
    lk_error_set(
        out,
        "lengths would be uncertain by %.2g%%. Shoot more that neighbouring cameras both see, with the "
        "board tilted, near and far",
        100 * fmin(review->length_sigma, 0.99));
    return !(review->length_sigma <= most_length_sigma[degree]);
}

// A camera that was knocked near the end would be solved as it stood before, which is no longer true.
static bool ends_astray(lk_error *out, const lk_model *model) {
    int views[LK_SIGHTINGS_MAX_SHOTS] = {0}, count = 0;
    const lk_model_view *astray[LK_SIGHTINGS_MAX_SHOTS] = {0}, *first = NULL;
    for (const lk_model_view *view = model->views; view < model->views + model->view_count; view++) {
        views[view->shot] += !view->left_out;
        if (!view->left_out && view->pose != view->shot) astray[view->shot] = view;
    }
    for (int shot = LK_SIGHTINGS_MAX_SHOTS - 1; shot >= 0 && (astray[shot] || views[shot] < 2); shot--)
        if (astray[shot]) first = astray[shot], count++;
    if (count < 2) return false;
    lk_error_set(out,
                 "%s: from this shot to the last, the cameras disagree on where the board is. Check that the "
                 "files pair up; if a camera was moved, shoot the series again",
                 first->sighting->path);
    return true;
}

lk_status lk_judge_cameras(const lk_review *review, const lk_model *model, const lk_sightings *sightings,
                           lk_error *err) {
    lk_error fault;
    for (int check = 0; check < CHECK_COUNT; check++)
        for (int c = 0; c < model->camera_count; c++)
            if (camera_checks[check](&fault, &review->cameras[c], &model->cameras[c], REFUSE))
                return lk_fail(err, LK_BAD_INPUT, "camera %s: %s", sightings->cameras[c].name, fault.message);
    if (ends_astray(err, model) || lk_link_check(model, sightings, err)) return LK_BAD_INPUT;
    return loose_lengths(err, review, REFUSE) ? LK_BAD_INPUT : LK_OK;
}

// A side camera rightly misses many shots, so only its first few are named.
static void warn_of_unseen(lk_judge_listener *listener, void *context, const lk_sightings *sightings,
                           int camera) {
    enum { MOST_NAMED = 3 };
    lk_error note;
    int unseen = 0;
    for (int shot = 0; shot < sightings->shot_count; shot++) {
        const lk_sighting *sighting = lk_sighting_of(sightings, shot, camera);
        if (!sighting->path || sighting->found.count >= LK_SOLVE_LEAST_CORNERS || ++unseen > MOST_NAMED)
            continue;
        lk_error_set(&note, "%s: not used: %s", sighting->path,
                     sighting->found.count ? "too little of the board shows" : sighting->found.why_not);
        listener(context, note.message);
    }
    if (unseen <= MOST_NAMED) return;
    lk_error_set(&note, "camera %s: the board is not found in %d more of its photographs",
                 sightings->cameras[camera].name, unseen - MOST_NAMED);
    listener(context, note.message);
}

static void warn_of_photographs(lk_judge_listener *listener, void *context, const lk_model *model,
                                const lk_sightings *sightings) {
    lk_error note;
    for (int c = 0; c < sightings->camera_count; c++) warn_of_unseen(listener, context, sightings, c);
    for (const lk_model_view *view = model->views; view < model->views + model->view_count; view++) {
        if (view->pose == view->shot) continue;
        lk_error_set(&note, "%s: %s", view->sighting->path,
                     view->left_out
                         ? "not used: its corners fit no pose of the board"
                         : "shows the board somewhere else than the rest of its shot does, so it served "
                           "only its own lens");
        listener(context, note.message);
    }
}

void lk_judge_warn(lk_judge_listener *listener, void *context, const lk_review *review, const lk_model *model,
                   const lk_sightings *sightings) {
    warn_of_photographs(listener, context, model, sightings);
    lk_error fault, note;
    for (int c = 0; c < model->camera_count; c++)
        for (int check = 0; check < CHECK_COUNT; check++) {
            if (!camera_checks[check](&fault, &review->cameras[c], &model->cameras[c], WARN)) continue;
            lk_error_set(&note, "camera %s: %s", sightings->cameras[c].name, fault.message);
            listener(context, note.message);
        }
    if (loose_lengths(&note, review, WARN)) listener(context, note.message);
    if (model->camera_count > 1 && review->length_sigma == 0)
        listener(context,
                 "the cameras all stand in one place, so they measure no depth. Are the folders copies?");
    const double stretch = fabs(model->shape[LK_STRETCH]);
    if (lk_board_turns(&model->board) == 4 && stretch > notable_stretch &&
        stretch > 3 * review->shape_sigma[LK_STRETCH]) {
        lk_error_set(
            &note,
            "the board's sides differ by %.2f%%, and nothing shows which was measured, so lengths may be "
            "that far out. Use a board that is not square",
            100 * stretch);
        listener(context, note.message);
    }
}
