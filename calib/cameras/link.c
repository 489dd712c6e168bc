#include "calib/cameras/link.h"

#include "calib/cameras/seat.h"
#include "core/words.h"

enum { OUTLINE = 4, MOST_PROPOSALS = 40 };

// Two cameras calibrated alone agree on a shot to about the first of these shares of its size, and one that
// is further off than the second is taken to be wrong.
static const double usual_gap = 0.02, widest_gap = 0.1;

// The cameras that are in one frame so far, and the shots that they saw.
typedef struct {
    bool cameras[LK_SIGHTINGS_MAX_CAMERAS], shots[LK_SIGHTINGS_MAX_SHOTS];
} chain;

static bool is_paired(const lk_model_view *view) { return !view->left_out && view->pose == view->shot; }

static void extend(chain *links, const lk_model *model, int camera) {
    links->cameras[camera] = true;
    for (const lk_model_view *view = model->views; view < model->views + model->view_count; view++)
        if (view->camera == camera && is_paired(view)) links->shots[view->shot] = true;
}

// The camera outside the chain that shares most shots with it, and the views in which it does.
typedef struct {
    int camera, count, views[LK_SIGHTINGS_MAX_SHOTS];
} newcomer;

static void find_newcomer(newcomer *out, const chain *links, const lk_model *model) {
    out->camera = 0, out->count = -1;
    for (int camera = 0; camera < model->camera_count; camera++) {
        if (links->cameras[camera]) continue;
        newcomer trial = {.camera = camera};
        for (int v = 0; v < model->view_count; v++)
            if (model->views[v].camera == camera && is_paired(&model->views[v]) &&
                links->shots[model->views[v].shot])
                trial.views[trial.count++] = v;
        if (trial.count > out->count) *out = trial;
    }
}

lk_status lk_link_check(const lk_model *model, const lk_sightings *sightings, lk_error *err) {
    chain links = {0};
    newcomer next = {0};
    for (int linked = 1; linked < model->camera_count; linked++) {
        extend(&links, model, next.camera);
        find_newcomer(&next, &links, model);
        if (next.count < LK_LINK_LEAST_SHOTS)
            return lk_fail(
                err, LK_BAD_INPUT,
                "camera %s is not linked to camera %s%s: they agree on the board in %d shot%s, and at "
                "least %d are needed. Shoot more with the board facing half way between neighbouring "
                "cameras, and check that the shots pair up",
                sightings->cameras[next.camera].name, sightings->cameras[0].name,
                linked > 1 ? " and those linked to it" : "", next.count, lk_plural(next.count),
                LK_LINK_LEAST_SHOTS);
    }
    return LK_OK;
}

static void place_outline(double out_mm[OUTLINE][3], const lk_board *board, lk_pose pose) {
    double half[2];
    lk_model_half_size(half, board);
    for (int i = 0; i < OUTLINE; i++)
        lk_pose_apply(out_mm[i], &pose,
                      (const double[]){i & 1 ? half[0] : -half[0], i & 2 ? half[1] : -half[1], 0});
}

// How far apart two poses of the board appear from the camera, in millimetres across its line of sight.
static double gap_mm(const lk_board *board, lk_pose a, lk_pose b) {
    double first[OUTLINE][3], second[OUTLINE][3], sum = 0;
    place_outline(first, board, a);
    place_outline(second, board, b);
    for (int i = 0; i < OUTLINE; i++) {
        const double scale = first[i][2] / fmax(second[i][2], 1e-3);
        sum += hypot(second[i][0] * scale - first[i][0], second[i][1] * scale - first[i][1]);
    }
    return sum / OUTLINE;
}

// The gap between a view and its shot, under its best turn. A slightly wrong `camera_from_rig` errs more the
// further the shot is from `anchor`, where it was taken from, so the gap is a share of that reach too.
static double relative_gap(int *turn, const lk_model *model, const lk_pose *alone, int v,
                           lk_pose camera_from_rig, const lk_pose *anchor) {
    const lk_pose *shot = &model->poses[model->views[v].pose],
                  expected = lk_pose_compose(camera_from_rig, *shot);
    double least = INFINITY, half[2], apart[3];
    *turn = 0;
    for (int trial = 0; trial < lk_seat_turns(&model->board); trial++) {
        const double gap = gap_mm(&model->board, lk_seat_turned(alone[v], &model->board, trial), expected);
        if (gap < least) least = gap, *turn = trial;
    }
    lk_model_half_size(half, &model->board);
    for (int i = 0; i < 3; i++) apart[i] = shot->translation_mm[i] - anchor->translation_mm[i];
    return least / (2 * hypot(half[0], half[1]) + sqrt(lk_dot3(apart, apart)));
}

// Each shared shot, each way round, proposes a pose for the newcomer. Gives the one that the others bear out.
static lk_pose elect(const lk_pose **anchor, const lk_model *model, const lk_pose *alone,
                     const newcomer *next) {
    const int proposers = lk_min_int(next->count, MOST_PROPOSALS), turns = lk_seat_turns(&model->board);
    double least = INFINITY;
    lk_pose best = lk_pose_identity;
    for (int i = 0; i < proposers * turns; i++) {
        const int v = next->views[i / turns * next->count / proposers];
        const lk_pose *shot = &model->poses[model->views[v].pose];
        const lk_pose proposal =
            lk_pose_compose(lk_seat_turned(alone[v], &model->board, i % turns), lk_pose_inverse(*shot));
        double cost = 0;
        for (int k = 0, turn; k < next->count; k++) {
            const double gap = relative_gap(&turn, model, alone, next->views[k], proposal, shot) / usual_gap;
            cost += log1p(gap * gap);
        }
        if (cost < least) least = cost, best = proposal, *anchor = shot;
    }
    return best;
}

static lk_pose join(const lk_model *model, const lk_pose *alone, const newcomer *next) {
    const lk_pose *anchor = &lk_pose_identity, elected = elect(&anchor, model, alone, next);
    double in_camera[LK_SIGHTINGS_MAX_SHOTS][OUTLINE][3], in_rig[LK_SIGHTINGS_MAX_SHOTS][OUTLINE][3];
    int agreeing = 0;
    for (int k = 0; k < next->count; k++) {
        const int v = next->views[k];
        lk_model_view *view = &model->views[v];
        if (relative_gap(&view->turn, model, alone, v, elected, anchor) > widest_gap) continue;
        place_outline(in_camera[agreeing], &model->board,
                      lk_seat_turned(alone[v], &model->board, view->turn));
        place_outline(in_rig[agreeing++], &model->board, model->poses[view->pose]);
    }
    return agreeing ? lk_pose_align(in_camera[0][0], in_rig[0][0], agreeing * OUTLINE) : elected;
}

void lk_link_cameras(const lk_model *model, const lk_pose *alone) {
    chain links = {0};
    newcomer next = {0};
    for (int linked = 0; linked < model->camera_count; linked++) {
        if (linked) find_newcomer(&next, &links, model);
        lk_model_camera *camera = &model->cameras[next.camera];
        camera->from_rig = linked ? join(model, alone, &next) : lk_pose_identity;
        for (int v = 0; v < model->view_count; v++) {
            const lk_model_view *view = &model->views[v];
            if (view->camera == next.camera && !(is_paired(view) && links.shots[view->shot]))
                model->poses[view->pose] = lk_pose_compose(lk_pose_inverse(camera->from_rig), alone[v]);
        }
        extend(&links, model, next.camera);
    }
}
