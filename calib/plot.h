// calib/plot.h: draws a calibration step's picture of its residuals. Colours are linear sRGB.
#pragma once
#include "core/image/photo.h"
#include "core/image/text.h"

// Beside lk_paper and lk_ink: a panel's ground, grid lines and minor labels, and three verdicts.
static const lk_vec3 lk_plot_ground = {0.022f, 0.024f, 0.030f}, lk_plot_faint = {0.13f, 0.14f, 0.17f},
                     lk_plot_good = {0.10f, 0.55f, 0.42f}, lk_plot_doubtful = {0.90f, 0.55f, 0.06f},
                     lk_plot_bad = {0.95f, 0.10f, 0.10f};

// From good at 0 through doubtful at 0.5 to bad at 1 and beyond.
lk_vec3 lk_plot_heat(float badness);

// A rectangle of the picture, with coordinates of the caller's choice. It borrows the picture. Positions are
// in the panel's coordinates; sizes that end in _px are in the picture's pixels. Shapes are antialiased and
// cut at the panel's edge, and one that is not finite is left out.
typedef struct {
    const lk_image *picture;
    lk_rect rect;
    lk_vec2 scale, offset; // picture pixel = position * scale + offset
} lk_panel;

// An empty picture, released with lk_image_free.
LK_MUST_CHECK lk_status lk_plot_create(lk_image *out, int width, int height, lk_error *err);

// Writes a PNG, whole or not at all, and makes its folder. It replaces only an earlier plot, which it knows
// by the top row of pixels: that row is made blank.
LK_MUST_CHECK lk_status lk_plot_write(const char *path, const lk_image *picture, lk_error *err);

// The whole picture, in its own pixels: for titles and legends.
lk_panel lk_plot_page(const lk_image *picture);

// `top_left` and `bottom_right` are the coordinates of the rectangle's corners, so y may run either way.
lk_panel lk_plot_panel(const lk_image *picture, lk_rect rect, lk_vec2 top_left, lk_vec2 bottom_right);

// The largest panel within `room`, at its top left, for the pixels of a photograph of `width` by `height`.
lk_panel lk_plot_frame(const lk_image *picture, lk_rect room, int width, int height);

// A backdrop: an image of one or three planes, binned by `bin` from the panel's coordinates, times `gain`.
void lk_plot_image(const lk_panel *panel, const lk_image *image, int bin, float gain);

void lk_plot_line(const lk_panel *panel, lk_vec2 from, lk_vec2 to, float width_px, lk_vec3 color);
void lk_plot_dot(const lk_panel *panel, lk_vec2 centre, float radius_px, lk_vec3 color);

// `radius` is in the units of the panel's x.
void lk_plot_circle(const lk_panel *panel, lk_vec2 centre, float radius, float width_px, lk_vec3 color);

// Between two opposite corners. A width of 0 fills it.
void lk_plot_rectangle(const lk_panel *panel, lk_vec2 corner, lk_vec2 opposite, float width_px,
                       lk_vec3 color);

typedef enum { LK_PLOT_LEFT, LK_PLOT_CENTRE, LK_PLOT_RIGHT } lk_plot_align;

// One line, whose middle is at the height of `at`. It may reach outside the panel, to label an axis. Zoom 2
// is for headings and figures (LK_TEXT_LINE_PX each), 1 for small labels.
__attribute__((format(printf, 6, 7))) void lk_plot_text(const lk_panel *panel, lk_vec2 at,
                                                        lk_plot_align align, int zoom, lk_vec3 color,
                                                        const char *format, ...);
