// render/live/board.h: the window's sliders, as a list down its right side. Sizes and positions are in
// points, which are pixels on a display of the usual density.
#pragma once
#include "render/live/panel.h"
#include "render/live/sliders.h"

enum {
    LK_BOARD_WIDTH = 310,
    LK_BOARD_ROW = 20,
    LK_BOARD_TRACK_LEFT = 162, // from the board's own left edge
    LK_BOARD_TRACK_WIDTH = 100,
};

// The first row is the animation's, if there is one. Each group has a row, and then its sliders if it is
// open.
typedef struct {
    lk_sliders *sliders; // borrowed
    bool open[LK_SLIDER_GROUPS];
    int scrolled; // rows
    enum { LK_HOLDS_NOTHING, LK_HOLDS_TIME, LK_HOLDS_SLIDER } holds;
    int held;
} lk_board;

// The first group is open, and any others that fit in `height`.
void lk_board_start(lk_board *out, lk_sliders *sliders, float height);

// `at` is from the board's top left corner.
bool lk_board_covers(const lk_board *board, lk_vec2 at);

// Folds a group, plays or pauses, or takes hold of a slider. A click on a slider's name zeroes it.
void lk_board_press(lk_board *board, lk_vec2 at);
void lk_board_drag(lk_board *board, lk_vec2 at);
void lk_board_scroll(lk_board *board, int rows, float height);

// No taller than `height`. The caller frees out->pixels.
LK_MUST_CHECK lk_status lk_board_draw(lk_panel *out, const lk_board *board, float height, float scale,
                                      lk_error *err);
