#include "render/live/panel.h"

#include "render/live/pen.h"

#include <stdio.h>
#include <string.h>

enum { MOST_ROWS = 32, COLUMNS = 3, CELL_BYTES = 40, LINE_PX = 18, MARGIN_PX = 10 };

static const lk_ink inks[COLUMNS] = {LK_INK_ACCENT, LK_INK_DIM, LK_INK_PLAIN};

typedef struct {
    int count;
    char cells[MOST_ROWS][COLUMNS][CELL_BYTES]; // the keys, what they do, and the value
} table;

static void add_row(table *rows, const char *keys, const char *effect) {
    (void)snprintf(rows->cells[rows->count][0], CELL_BYTES, "%s", keys);
    (void)snprintf(rows->cells[rows->count++][1], CELL_BYTES, "%s", effect);
}

static const char *spelt(const char *key) { return strncmp(key, "Arrow", 5) ? key : key + 5; }

static void add_knob(table *rows, const lk_knob *knob) {
    char keys[CELL_BYTES], *value = rows->cells[rows->count][2];
    (void)snprintf(keys, sizeof keys, "%s  %s", spelt(knob->keys[0]), spelt(knob->keys[1]));
    add_row(rows, keys, knob->name);
    if (knob->choices) (void)snprintf(value, CELL_BYTES, "%.24s", knob->choices[(int)knob->value]);
    if (knob->unit) (void)snprintf(value, CELL_BYTES, "%.4g %s", roundf(100 * knob->value) / 100, knob->unit);
}

static void list_keys(table *rows, const lk_controls *controls) {
    add_row(rows, "drag", "orbit");
    add_row(rows, "right drag", "light");
    add_row(rows, "shift drag", "pan");
    add_row(rows, "wheel", "zoom");
    for (int id = 0; id < LK_KNOB_COUNT; id++) add_knob(rows, &controls->knobs[id]);
    add_row(rows, "r", "reset");
    add_row(rows, "o", "save picture");
    add_row(rows, "q", "quit");
}

// Fills in where each column begins, and gives the width of the whole.
static double lay_out(double lefts[COLUMNS + 1], const table *rows, const char *note, float scale) {
    cairo_t *pen = lk_pen_for_measuring(scale);
    lefts[0] = MARGIN_PX;
    for (int c = 0; c < COLUMNS; c++) {
        lefts[c + 1] = lefts[c];
        for (int r = 0; r < rows->count; r++)
            if (*rows->cells[r][c])
                lefts[c + 1] =
                    fmax(lefts[c + 1], lefts[c] + lk_pen_measure(pen, rows->cells[r][c]) + MARGIN_PX);
    }
    const double width = fmax(lefts[COLUMNS], lk_pen_measure(pen, note) + 2 * MARGIN_PX);
    cairo_destroy(pen);
    return width;
}

lk_status lk_panel_draw(lk_panel *out, const lk_controls *controls, bool open, const char *note, float scale,
                        lk_error *err) {
    table rows = {0};
    if (open) list_keys(&rows, controls);
    add_row(&rows, "h", open ? "hide keys" : "keys");
    double lefts[COLUMNS + 1];
    const double width = lay_out(lefts, &rows, note, scale);
    cairo_t *pen;
    if (lk_pen_start(&pen, out, width, (rows.count + (*note != 0)) * LINE_PX + MARGIN_PX, scale, err))
        return LK_NO_MEMORY;
    for (int r = 0; r < rows.count; r++)
        for (int c = 0; c < COLUMNS; c++)
            lk_pen_write(pen, inks[c], lefts[c], (r + 1) * LINE_PX, rows.cells[r][c]);
    lk_pen_write(pen, LK_INK_PLAIN, MARGIN_PX, (rows.count + 1) * LINE_PX, note);
    cairo_destroy(pen);
    return LK_OK;
}
