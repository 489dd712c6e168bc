#include "calib/color/color.h"
#include "calib/plot.h"
#include "core/image/lab.h"
#include "core/words.h"

#include <string.h>

enum {
    MARGIN = 20,
    HEADING = 62,
    CELL = 92,
    CHART_WIDTH = CELL * LK_CHART_COLUMNS,
    HEIGHT = CELL * LK_CHART_ROWS,
    FOOT = 30,
    LETTER_PX = 14
};

static const char *const unread[] = {[LK_PATCH_CLIPPED] = "clipped", [LK_PATCH_OUTSIDE] = "outside"};

static void outline_patch(const lk_panel *panel, const lk_chart *chart, int patch) {
    static const float turn[5] = {-LK_CHART_READ_REACH, -LK_CHART_READ_REACH, LK_CHART_READ_REACH,
                                  LK_CHART_READ_REACH, -LK_CHART_READ_REACH};
    for (int k = 0; k < 4; k++)
        lk_plot_line(panel, lk_chart_pixel(chart, patch, turn[k], turn[(k + 1) % 4]),
                     lk_chart_pixel(chart, patch, turn[k + 1], turn[(k + 2) % 4]), 1,
                     chart->states[patch] == LK_PATCH_READ ? (lk_vec3){1, 1, 1} : lk_plot_bad);
}

// The photograph is shown through the matrix, exposed so that the chart has its own albedo.
static lk_status draw_photograph(const lk_image *page, lk_rect room, const lk_color_result *result,
                                 lk_error *err) {
    const lk_sighting *s = result->sighting;
    const lk_vec3 *rows = result->fit.rows;
    lk_image shown;
    if (lk_image_copy(&shown, &s->thumbnail, err)) return LK_NO_MEMORY;
    for (size_t i = 0; i < lk_image_area(&shown); i++) {
        const lk_vec3 rgb = lk_image_get3(&shown, i);
        lk_image_set3(&shown, i, (lk_vec3){lk_dot(rows[0], rgb), lk_dot(rows[1], rgb), lk_dot(rows[2], rgb)});
    }
    float wanted = 0, seen = FLT_MIN;
    for (int p = 0; p < LK_CHART_PATCHES; p++)
        wanted += result->fit.srgb[p].y, seen += lk_dot(rows[1], s->chart.rgb[p]);
    const lk_panel panel =
        lk_plot_frame(page, room, shown.width * s->thumbnail_bin, shown.height * s->thumbnail_bin);
    lk_plot_image(&panel, &shown, s->thumbnail_bin, wanted / seen);
    for (int p = 0; p < LK_CHART_PATCHES; p++) outline_patch(&panel, &s->chart, p);
    lk_image_free(&shown);
    return LK_OK;
}

static void draw_patches(const lk_image *page, lk_rect room, const lk_color_result *result,
                         const lk_chart_values *values) {
    const lk_panel panel =
        lk_plot_panel(page, room, (lk_vec2){0, 0}, (lk_vec2){LK_CHART_COLUMNS, LK_CHART_ROWS});
    for (int p = 0; p < LK_CHART_PATCHES; p++) {
        const int row = p / LK_CHART_COLUMNS;
        const float x = (float)(p % LK_CHART_COLUMNS), y = (float)row, delta_e = result->fit.delta_e[p];
        const lk_patch_state state = result->sighting->chart.states[p];
        const lk_vec2 label = {x + 0.5f, y + 0.87f};
        lk_plot_rectangle(&panel, (lk_vec2){x + 0.05f, y}, (lk_vec2){x + 0.95f, y + 0.72f}, 0,
                          lk_srgb_from_lab(values->lab[p]));
        if (state != LK_PATCH_READ) {
            lk_plot_text(&panel, label, LK_PLOT_CENTRE, 1, lk_plot_bad, "%s", unread[state]);
            continue;
        }
        lk_plot_dot(&panel, (lk_vec2){x + 0.5f, y + 0.36f}, 0.23f * CELL, result->fit.srgb[p]);
        lk_plot_text(&panel, label, LK_PLOT_CENTRE, 2, lk_plot_heat(delta_e / (1.5f * LK_COLOR_MOST_DELTA_E)),
                     "%.1f", delta_e);
    }
}

lk_status lk_color_plot(const char *path, const lk_color_calibration *calibration, lk_error *err) {
    int widest = 0;
    for (const lk_color_result *r = calibration->results; r < calibration->results + calibration->count; r++)
        widest = lk_max_int(widest, HEIGHT * r->sighting->thumbnail.width / r->sighting->thumbnail.height);
    widest = lk_min_int(widest, CHART_WIDTH);
    const int step = HEADING + HEIGHT, right = 2 * MARGIN + widest;
    lk_image picture;
    lk_status status;
    LK_TRY(lk_plot_create(&picture, right + CHART_WIDTH + MARGIN, calibration->count * step + FOOT, err));
    const lk_panel page = lk_plot_page(&picture);
    for (int i = 0; i < calibration->count; i++) {
        const lk_color_result *result = &calibration->results[i];
        const int top = i * step + HEADING;

        lk_plot_text(&page, (lk_vec2){MARGIN, (float)top - 22}, LK_PLOT_LEFT, 2, lk_ink, "%.*s",
                     widest / LETTER_PX, lk_file_name(result->name));
        lk_plot_text(&page, (lk_vec2){(float)right + 4, (float)top - 22}, LK_PLOT_LEFT, 2, lk_ink,
                     "mean delta E %.2f, %s scale", result->fit.mean_delta_e,
                     result->absolute ? "absolute" : "no absolute");
        LK_TRY(draw_photograph(&picture, (lk_rect){MARGIN, top, CHART_WIDTH, HEIGHT}, result, err));
        draw_patches(&picture, (lk_rect){right, top, CHART_WIDTH, HEIGHT}, result, &calibration->values);
    }
    lk_plot_text(
        &page, (lk_vec2){(float)picture.width - MARGIN, (float)picture.height - FOOT / 2.0f}, LK_PLOT_RIGHT,
        1, lk_ink,
        "Squares are the chart's colours, discs the camera's through its matrix, and figures delta E76.");
    LK_TRY(lk_plot_write(path, &picture, err));
done:
    lk_image_free(&picture);
    return status;
}
