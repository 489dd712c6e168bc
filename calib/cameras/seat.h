// calib/cameras/seat.h: finds where a board was held, given the cameras. These are the choices that descent
// cannot make: which way a plane leans, and which way round its corners are numbered.
#pragma once
#include "calib/cameras/model.h"

// A plane that is small in the picture looks nearly the same leaning either way about the line of sight. This
// fits both to one view, from nothing, and gives each as camera_from_board, the better first.
LK_MUST_CHECK lk_status lk_seat_view(lk_pose out[2], const lk_model *model, const lk_model_view *view,
                                     lk_error *err);

double lk_seat_misfit(const lk_model *model, const lk_model_view *view, lk_pose camera_from_board);

// How many numberings of a view are tried. A chessboard's colours can mislead, so it always has two.
int lk_seat_turns(const lk_board *board);

// What `camera_from_board` becomes when its view's `turn` grows by this much.
lk_pose lk_seat_turned(lk_pose camera_from_board, const lk_board *board, int turn);

// Tries other poses and numberings for each board that is in doubt, and counts those that it changes.
LK_MUST_CHECK lk_status lk_seat_again(int *changed, const lk_model *model, lk_error *err);

// Beyond this misfit a view disagrees with its board's pose.
#define LK_SEAT_DISAGREES 5.0

// Whether a misfit is large for the picture too. A smaller one is only down-weighted, however sharp the rest.
static inline bool lk_seat_is_gross(const lk_model_camera *camera, double misfit) {
    return !(misfit * camera->noise_px <= fmax(0.5, lk_max_int(camera->width, camera->height) / 1500.0));
}
