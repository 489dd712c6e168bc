#include "calib/cameras/seat.h"

#include "calib/cameras/bundle.h"

// A new seat must lower chi-square by this much, so that equals do not take turns.
static const double worthwhile_cost = 2;

// How the picture moves with the board near the middle of the corners that are seen.
typedef struct {
    double centre_mm[2], centre_px[2], px_per_mm[2][2];
} affine;

static affine fit_affine(const lk_model *model, const lk_model_view *view) {
    const lk_board_view *found = &view->sighting->found;
    affine out = {0};
    double half[2], flat[2], spread[2][2] = {{0}}, joint[2][2] = {{0}};
    lk_model_half_size(half, &model->board);
    for (int i = 0; i < found->count; i++) {
        lk_model_flat_point(flat, &model->board, half, lk_model_point(model, view, i));
        for (int a = 0; a < 2; a++) {
            out.centre_mm[a] += flat[a] / found->count,
                out.centre_px[a] += found->corners[i].at_px[a] / found->count;
            for (int b = 0; b < 2; b++) {
                spread[a][b] += flat[a] * flat[b] / found->count;
                joint[a][b] += found->corners[i].at_px[a] * flat[b] / found->count;
            }
        }
    }
    for (int a = 0; a < 2; a++)
        for (int b = 0; b < 2; b++) {
            spread[a][b] -= out.centre_mm[a] * out.centre_mm[b];
            joint[a][b] -= out.centre_px[a] * out.centre_mm[b];
        }
    const double determinant = spread[0][0] * spread[1][1] - spread[0][1] * spread[1][0];
    for (int a = 0; a < 2; a++)
        for (int b = 0; b < 2; b++)
            out.px_per_mm[a][b] = (joint[a][b] * spread[!b][!b] - joint[a][!b] * spread[0][1]) / determinant;
    return out;
}

// Weak perspective, along the line of sight to the board's middle: the board's axes, seen from there, are
// the top two rows of its rotation over its distance. Their depths follow, but for their common `sign`.
static lk_pose pose_from_affine(const affine *map, const double *lens, double sign) {
    const double focal = lens[LK_FOCAL];
    double sight[3] = {(map->centre_px[0] - lens[LK_CENTRE_X]) / focal,
                       (map->centre_px[1] - lens[LK_CENTRE_Y]) / focal, 1};
    const double length = sqrt(lk_dot3(sight, sight));
    const lk_pose camera_from_sight =
        lk_pose_from_quaternion((const double[]){length + 1, -sight[1], sight[0], 0});
    const lk_pose sight_from_camera = lk_pose_inverse(camera_from_sight);
    double axes[3][3];
    for (int b = 0; b < 2; b++) {
        const double along[3] = {map->px_per_mm[0][b] / (focal * length),
                                 map->px_per_mm[1][b] / (focal * length), 0};
        lk_pose_rotate(axes[b], &sight_from_camera, along);
        axes[b][2] = 0;
    }
    const double xx = lk_dot3(axes[0], axes[0]), yy = lk_dot3(axes[1], axes[1]),
                 xy = lk_dot3(axes[0], axes[1]);
    const double largest = (xx + yy + hypot(xx - yy, 2 * xy)) / 2, distance_mm = 1 / sqrt(largest);
    axes[0][2] = sign * sqrt(fmax(largest - xx, 0));
    axes[1][2] = -sign * copysign(sqrt(fmax(largest - yy, 0)), xy);
    for (int i = 0; i < 6; i++) axes[i / 3][i % 3] *= distance_mm;
    lk_cross3(axes[2], axes[0], axes[1]);
    lk_pose sight_from_board = {.translation_mm = {0, 0, distance_mm}};
    for (int i = 0; i < 3; i++) {
        for (int b = 0; b < 3; b++) sight_from_board.rotation[i][b] = axes[b][i];
        sight_from_board.translation_mm[i] -= axes[0][i] * map->centre_mm[0] + axes[1][i] * map->centre_mm[1];
    }
    return lk_pose_compose(camera_from_sight, sight_from_board);
}

// A model of one view, in its camera's frame. `model` points into it.
typedef struct {
    lk_model model;
    lk_model_camera camera;
    lk_model_view view;
    lk_pose pose;
} lone_view;

static void isolate(lone_view *out, const lk_model *model, const lk_model_view *view,
                    lk_pose camera_from_board) {
    *out = (lone_view){
        *model, model->cameras[view->camera], {view->sighting, .turn = view->turn}, camera_from_board};
    out->camera.from_rig = lk_pose_identity;
    out->model.camera_count = out->model.pose_count = out->model.view_count = 1;
    out->model.cameras = &out->camera, out->model.poses = &out->pose, out->model.views = &out->view;
}

// The cost (see model.h) of a view, were its board at `camera_from_board`.
static double cost_at(const lk_model *model, const lk_model_view *view, lk_pose camera_from_board) {
    lone_view lone;
    isolate(&lone, model, view, camera_from_board);
    return lk_model_view_cost(&lone.model, &lone.view);
}

double lk_seat_misfit(const lk_model *model, const lk_model_view *view, lk_pose camera_from_board) {
    lone_view lone;
    isolate(&lone, model, view, camera_from_board);
    return lk_model_view_misfit(&lone.model, &lone.view);
}

lk_status lk_seat_view(lk_pose out[2], const lk_model *model, const lk_model_view *view, lk_error *err) {
    const affine map = fit_affine(model, view);
    for (int lean = 0; lean < 2; lean++) {
        lone_view lone;
        isolate(&lone, model, view, pose_from_affine(&map, model->cameras[view->camera].lens, lean ? -1 : 1));
        const lk_status status =
            lk_bundle_adjust(&lone.model, (lk_bundle_freedom){.noise = true}, &lk_one_thread, err);
        if (status) return status;
        out[lean] = lone.pose;
    }
    if (cost_at(model, view, out[1]) < cost_at(model, view, out[0])) {
        const lk_pose better = out[1];
        out[1] = out[0], out[0] = better;
    }
    return LK_OK;
}

int lk_seat_turns(const lk_board *board) {
    return board->kind == LK_BOARD_CHESS ? lk_max_int(lk_board_turns(board), 2) : 1;
}

lk_pose lk_seat_turned(lk_pose camera_from_board, const lk_board *board, int turn) {
    const double turn_rad[3] = {0, 0, -2 * M_PI * turn / lk_seat_turns(board)};
    return lk_pose_compose(camera_from_board, lk_pose_from_turn(turn_rad));
}

// The views of one pose of the board, with a copy of that pose.
typedef struct {
    int count;
    lk_model_view views[LK_SIGHTINGS_MAX_CAMERAS];
    lk_pose pose;
    double cost;
} seating;

static lk_model model_of(seating *seat, const lk_model *model) {
    lk_model part = *model;
    part.pose_count = 1, part.poses = &seat->pose, part.view_count = seat->count, part.views = seat->views;
    return part;
}

static void number_best(lk_model_view *view, const lk_model *model) {
    double least = INFINITY;
    lk_model_view trial = *view;
    for (trial.turn = 0; trial.turn < lk_seat_turns(&model->board); trial.turn++) {
        const double cost = lk_model_view_cost(model, &trial);
        if (cost < least) least = cost, *view = trial;
    }
}

static lk_status try_pose(seating *best, const lk_model *model, lk_pose rig_from_board, lk_error *err) {
    seating trial = *best;
    trial.pose = rig_from_board, trial.cost = 0;
    lk_model part = model_of(&trial, model);
    for (int v = 0; v < trial.count; v++) number_best(&trial.views[v], &part);
    const lk_status status = lk_bundle_adjust(&part, (lk_bundle_freedom){0}, &lk_one_thread, err);
    for (int v = 0; v < trial.count; v++) trial.cost += lk_model_view_cost(&part, &trial.views[v]);
    if (trial.cost < best->cost - worthwhile_cost) *best = trial;
    return status;
}

static lk_status improve_seat(seating *seat, const lk_model *model, lk_error *err) {
    const lk_model part = model_of(seat, model);
    // One camera alone may have taken the wrong lean at little cost.
    bool in_doubt = seat->count == 1;
    for (int v = 0; v < seat->count; v++)
        in_doubt |= lk_model_view_misfit(&part, &seat->views[v]) > LK_SEAT_DISAGREES / 2;
    lk_status status = LK_OK;
    for (int v = 0; in_doubt && v < seat->count; v++) {
        const lk_pose rig_from_camera = lk_pose_inverse(model->cameras[seat->views[v].camera].from_rig);
        lk_pose leans[2];
        LK_TRY(lk_seat_view(leans, &part, &seat->views[v], err));
        for (int lean = 0; lean < 2; lean++)
            LK_TRY(try_pose(seat, model, lk_pose_compose(rig_from_camera, leans[lean]), err));
    }
    // The board's flaws tell each way round from the others, and its shape tells a quarter turn.
    const int turns = model->has_flaws ? lk_board_turns(&model->board) : lk_board_turns(&model->board) / 2;
    const lk_pose held = seat->pose;
    for (int turn = 1; turn < turns; turn++)
        LK_TRY(try_pose(seat, model, lk_seat_turned(held, &model->board, turn), err));
done:
    return status;
}

lk_status lk_seat_again(int *changed, const lk_model *model, lk_error *err) {
    *changed = 0;
    for (int pose = 0; pose < model->pose_count; pose++) {
        seating seat = {.pose = model->poses[pose]};
        lk_model_view *sources[LK_SIGHTINGS_MAX_CAMERAS];
        for (lk_model_view *view = model->views; view < model->views + model->view_count; view++) {
            if (view->pose != pose || view->left_out) continue;
            seat.cost += lk_model_view_cost(model, view);
            sources[seat.count] = view, seat.views[seat.count] = *view;
            seat.views[seat.count++].pose = 0;
        }
        if (!seat.count) continue;
        const double before = seat.cost;
        const int count = seat.count;
        const lk_status status = improve_seat(&seat, model, err);
        if (status) return status;
        *changed += seat.cost < before;
        model->poses[pose] = seat.pose;
        for (int v = 0; v < count; v++) sources[v]->turn = seat.views[v].turn;
    }
    return LK_OK;
}
