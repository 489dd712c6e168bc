// calib/cameras/model.h: the unknowns of a calibration, and where they put each corner of the board.
#pragma once
#include "calib/cameras/sightings.h"
#include "core/geometry/pose.h"

// The focal length is x's, in pixels; y's is 1 + LK_ASPECT times that. The rest are as in lk_camera.
enum { LK_FOCAL, LK_ASPECT, LK_CENTRE_X, LK_CENTRE_Y, LK_K1, LK_K2, LK_P1, LK_P2, LK_K3, LK_LENS_TERMS };

// How the board differs from its design. The bows are how far the middles of its edges lie behind its centre,
// and the twist how far its first corner does, in millimetres. Its columns are 1 + LK_STRETCH times as long
// as designed, and lean by LK_SHEAR radians. Its rows set the scale.
enum { LK_BOW_X, LK_BOW_Y, LK_TWIST, LK_STRETCH, LK_SHEAR, LK_SHAPE_TERMS };

// A small turn in radians, about the origin of the pose's source, then a shift. Both are along its
// destination's axes.
enum { LK_POSE_SHIFT = 3, LK_POSE_TERMS = 6 };

// The columns of a corner's two rows, x and y: the residual, and its slopes.
enum {
    LK_COLUMN_RESIDUAL,
    LK_COLUMN_BOARD,
    LK_COLUMN_LENS = LK_COLUMN_BOARD + LK_POSE_TERMS,
    LK_COLUMN_SHAPE = LK_COLUMN_LENS + LK_LENS_TERMS,
    LK_COLUMN_CAMERA = LK_COLUMN_SHAPE + LK_SHAPE_TERMS,
    LK_COLUMNS = LK_COLUMN_CAMERA + LK_POSE_TERMS,
    LK_COLUMN_ROOM = 28, // a whole number of vectors
};

typedef struct {
    int width, height;
    double lens[LK_LENS_TERMS];
    lk_pose from_rig;
    double noise_px;         // of each coordinate of a typical corner
    double typical_sigma_px; // the median of what the corner finder expected
} lk_model_camera;

// One photograph in which the board was found.
typedef struct {
    const lk_sighting *sighting;
    int camera, shot;
    int pose;      // the shot's number, unless the photograph turned out not to belong to its shot
    int turn;      // by which its corners are renumbered: see lk_board_turned
    bool left_out; // it fits no pose of the board, and has no say in the cameras
} lk_model_view;

// The board's frame here has its origin at the board's centre. The arrays are borrowed.
typedef struct {
    lk_board board;
    double shape[LK_SHAPE_TERMS];
    int camera_count, pose_count, view_count;
    lk_model_camera *cameras;
    lk_pose *poses; // rig_from_board
    lk_model_view *views;
    bool has_flaws;
    double (*flaws_mm)[3];  // of each point, beyond the shape: see flaws.h
    double flawless_rms_px; // what the residuals were before the flaws were fitted
} lk_model;

// A corner beyond this many times its noise counts less and less.
#define LK_OUTLIER_SIGMAS 4.0

// Of a squared distance in units of its noise: its cost, and the slope of that.
static inline double lk_model_loss(double square) {
    const double limit = LK_OUTLIER_SIGMAS * LK_OUTLIER_SIGMAS;
    return square <= limit ? square : limit * (1 + log(square / limit));
}
static inline double lk_model_weight(double square) {
    const double limit = LK_OUTLIER_SIGMAS * LK_OUTLIER_SIGMAS;
    return square <= limit ? 1 : limit / square;
}

lk_pose lk_model_move_pose(lk_pose pose, const double change[LK_POSE_TERMS]);

// The pixel at which a point is seen. Unless `rows` is NULL, fills its slopes by the lens, the camera's pose
// and, in the columns of the board's shift, the point.
void lk_model_project(double out_px[2], double rows[2][LK_COLUMN_ROOM], const lk_model_camera *camera,
                      const double point_rig_mm[3]);

// The board's point that a view's corner shows.
static inline int lk_model_point(const lk_model *model, const lk_model_view *view, int corner) {
    return lk_board_turned(&model->board, view->sighting->found.corners[corner].point, view->turn);
}

// Half the width and height of the board as designed, and with those, where a point is from its centre.
void lk_model_half_size(double out_mm[2], const lk_board *board);
void lk_model_flat_point(double out_mm[2], const lk_board *board, const double half_mm[2], int point);

// Where the model puts a corner, less where it was found. Unless `rows` is NULL, fills all of their columns.
// Gives the reciprocal of the corner's variance.
double lk_model_residual(double out_px[2], double rows[2][LK_COLUMN_ROOM], const lk_model *model,
                         const lk_model_view *view, int corner);

// A corner's squared distance from the model, in units of its noise.
double lk_model_square(const lk_model *model, const lk_model_view *view, int corner);

// The sum of its corners' losses.
double lk_model_view_cost(const lk_model *model, const lk_model_view *view);

// The median distance of a view's corners from the model, in units of what noise alone would make it.
double lk_model_view_misfit(const lk_model *model, const lk_model_view *view);

// The median of a corner's squared distance, in units of its noise: 2 ln 2.
#define LK_MEDIAN_SQUARE 1.3862944

lk_camera lk_model_to_camera(const lk_model_camera *camera);
