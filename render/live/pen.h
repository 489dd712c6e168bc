// render/live/pen.h: the colours and the lettering of the window's panels.
#pragma once
#include "render/live/panel.h"

#include <cairo.h>

typedef enum { LK_INK_ACCENT, LK_INK_DIM, LK_INK_PLAIN, LK_INK_LINE } lk_ink;

// A blank panel of this size in points, and a pen on it. The caller destroys the pen and frees the pixels.
LK_MUST_CHECK lk_status lk_pen_start(cairo_t **pen, lk_panel *panel, double width, double height, float scale,
                                     lk_error *err);
cairo_t *lk_pen_for_measuring(float scale);

void lk_pen_dip(cairo_t *pen, lk_ink ink);

// `text` need not be UTF-8.
double lk_pen_measure(cairo_t *pen, const char *text);
void lk_pen_write(cairo_t *pen, lk_ink ink, double left, double baseline, const char *text);
