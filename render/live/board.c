#include "render/live/board.h"

#include "render/live/pen.h"

#include <stdio.h>

enum { MOST_ROWS = 1 + LK_SLIDER_GROUPS + LK_MAX_SLIDERS, MARGIN = 10, BASELINE = 15, GRIP = 5 };

typedef struct {
    enum { TIME_ROW, GROUP_ROW, SLIDER_ROW } kind;
    int index;
} row;

static int list_rows(row rows[MOST_ROWS], const lk_board *board) {
    const lk_sliders *all = board->sliders;
    int count = 0;
    if (all->length_s > 0) rows[count++] = (row){TIME_ROW, 0};
    for (int i = 0; i < all->count; i++) {
        const int group = all->sliders[i].group;
        if (!i || group != all->sliders[i - 1].group) rows[count++] = (row){GROUP_ROW, group};
        if (board->open[group]) rows[count++] = (row){SLIDER_ROW, i};
    }
    return count;
}

static int row_count(const lk_board *board) { return list_rows((row[MOST_ROWS]){0}, board); }

void lk_board_start(lk_board *out, lk_sliders *sliders, float height) {
    *out = (lk_board){sliders, .open[0] = true};
    for (int group = 1; group < LK_SLIDER_GROUPS; group++) {
        out->open[group] = true;
        out->open[group] = (float)(row_count(out) * LK_BOARD_ROW) <= height;
    }
}

bool lk_board_covers(const lk_board *board, lk_vec2 at) {
    return at.x >= 0 && at.x < LK_BOARD_WIDTH && at.y >= 0 &&
           at.y < (float)((row_count(board) - board->scrolled) * LK_BOARD_ROW);
}

void lk_board_press(lk_board *board, lk_vec2 at) {
    row rows[MOST_ROWS];
    if (!lk_board_covers(board, at)) return;
    (void)list_rows(rows, board);
    const row hit = rows[(int)at.y / LK_BOARD_ROW + board->scrolled];
    if (hit.kind == GROUP_ROW) {
        board->open[hit.index] = !board->open[hit.index];
    } else if (at.x >= LK_BOARD_TRACK_LEFT - GRIP) {
        board->holds = hit.kind == TIME_ROW ? LK_HOLDS_TIME : LK_HOLDS_SLIDER, board->held = hit.index;
        lk_board_drag(board, at);
    } else if (hit.kind == TIME_ROW) {
        (void)lk_sliders_press(board->sliders, " ");
    } else {
        lk_slider_set(board->sliders, hit.index, 0);
    }
}

void lk_board_drag(lk_board *board, lk_vec2 at) {
    const float share = (at.x - LK_BOARD_TRACK_LEFT) / LK_BOARD_TRACK_WIDTH;
    const lk_slider *slider = &board->sliders->sliders[board->held];
    if (board->holds == LK_HOLDS_TIME) lk_sliders_seek(board->sliders, share * board->sliders->length_s);
    if (board->holds == LK_HOLDS_SLIDER)
        lk_slider_set(board->sliders, board->held, lk_mix(slider->least, slider->most, share));
}

void lk_board_scroll(lk_board *board, int rows, float height) {
    const int spare = row_count(board) - lk_max_int((int)height / LK_BOARD_ROW, 1);
    board->scrolled = lk_clamp_int(board->scrolled + rows, 0, lk_max_int(spare, 0));
}

static void fill_bar(cairo_t *pen, lk_ink ink, double left, double right) {
    lk_pen_dip(pen, ink);
    cairo_rectangle(pen, left, LK_BOARD_ROW / 2.0 - 1, right - left, 3);
    cairo_fill(pen);
}

static void draw_slider(cairo_t *pen, const char *name, const char *text, float least, float most,
                        float value) {
    const double zero = LK_BOARD_TRACK_LEFT - LK_BOARD_TRACK_WIDTH * least / (most - least);
    const double at = zero + LK_BOARD_TRACK_WIDTH * lk_clamp(value, least, most) / (most - least);
    cairo_save(pen);
    cairo_rectangle(pen, 0, 0, LK_BOARD_TRACK_LEFT - GRIP, LK_BOARD_ROW);
    cairo_clip(pen);
    lk_pen_write(pen, value != 0 ? LK_INK_PLAIN : LK_INK_DIM, MARGIN, BASELINE, name);
    cairo_restore(pen);
    lk_pen_write(pen, value != 0 ? LK_INK_PLAIN : LK_INK_DIM,
                 LK_BOARD_WIDTH - MARGIN - lk_pen_measure(pen, text), BASELINE, text);
    fill_bar(pen, LK_INK_LINE, LK_BOARD_TRACK_LEFT, LK_BOARD_TRACK_LEFT + LK_BOARD_TRACK_WIDTH);
    fill_bar(pen, LK_INK_ACCENT, zero, at);
    lk_pen_dip(pen, value != 0 ? LK_INK_ACCENT : LK_INK_DIM);
    cairo_arc(pen, at, LK_BOARD_ROW / 2.0 + 0.5, GRIP - 0.5, 0, 2 * LK_PI);
    cairo_fill(pen);
}

static void draw_row(cairo_t *pen, const lk_board *board, row r) {
    const lk_sliders *all = board->sliders;
    char text[32];
    if (r.kind == GROUP_ROW) {
        lk_pen_write(pen, LK_INK_ACCENT, MARGIN, BASELINE, board->open[r.index] ? "-" : "+");
        lk_pen_write(pen, LK_INK_ACCENT, 2.4 * MARGIN, BASELINE, lk_slider_group_names[r.index]);
    } else if (r.kind == TIME_ROW) {
        (void)snprintf(text, sizeof text, "%.*f", all->length_s < 10 ? 2 : all->length_s < 100, all->time_s);
        draw_slider(pen, all->playing ? "pause  (space)" : "play  (space, <  >)", text, 0,
                    (float)all->length_s, (float)all->time_s);
    } else {
        const lk_slider *slider = &all->sliders[r.index];
        const float value = lk_slider_value(all, r.index);
        (void)snprintf(text, sizeof text, slider->is_angle ? "%.0f°" : "%.2f", value);
        draw_slider(pen, slider->name, text, slider->least, slider->most, value);
    }
}

lk_status lk_board_draw(lk_panel *out, const lk_board *board, float height, float scale, lk_error *err) {
    row rows[MOST_ROWS];
    const int count = list_rows(rows, board);
    const float whole = (float)(count * LK_BOARD_ROW), above = (float)(board->scrolled * LK_BOARD_ROW);
    const float shown = lk_min(whole - above + GRIP, height);
    cairo_t *pen;
    if (lk_pen_start(&pen, out, LK_BOARD_WIDTH, shown, scale, err)) return LK_NO_MEMORY;
    if (whole > height || above > 0) { // a scroll bar
        lk_pen_dip(pen, LK_INK_DIM);
        cairo_rectangle(pen, LK_BOARD_WIDTH - 3, shown * above / whole, 3, shown * shown / whole);
        cairo_fill(pen);
    }
    for (int r = board->scrolled; r < count && (float)(r * LK_BOARD_ROW) < above + shown; r++) {
        draw_row(pen, board, rows[r]);
        cairo_translate(pen, 0, LK_BOARD_ROW);
    }
    cairo_destroy(pen);
    return LK_OK;
}
