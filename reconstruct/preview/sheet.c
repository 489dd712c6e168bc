#include "reconstruct/preview/sheet.h"

#include <stb/stb_easy_font.h>

enum { GUTTER_PX = 16, LABEL_PX = 38, FONT_ZOOM = 2, LETTER_GAP = 1, MOST_STROKES = 32 };

static const float paper[3] = {0.011f, 0.012f, 0.015f}, ink[3] = {0.55f, 0.57f, 0.62f};

static void fill(const lk_image *sheet, lk_rect rect, const float color[3]) {
    int right = lk_min_int(rect.x + rect.width, sheet->width);
    for (int c = 0; c < 3; c++)
        for (int y = rect.y; y < rect.y + rect.height; y++) {
            float *row = lk_image_row(sheet, c, y);
            for (int x = rect.x; x < right; x++) row[x] = color[c];
        }
}

// The font gives each letter as rectangles, of four corners each.
static void draw_label(const lk_image *sheet, int left, int top, const char *label) {
    for (; *label; label++) {
        char letter[2] = {*label, 0};
        struct {
            float x, y, z, color;
        } strokes[MOST_STROKES][4];
        int count = stb_easy_font_print(0, 0, letter, NULL, strokes, sizeof strokes);
        for (int i = 0; i < count; i++) {
            int x = (int)strokes[i][0].x * FONT_ZOOM, y = (int)strokes[i][0].y * FONT_ZOOM;
            int width = (int)strokes[i][2].x * FONT_ZOOM - x, height = (int)strokes[i][2].y * FONT_ZOOM - y;
            fill(sheet, (lk_rect){left + x, top + y, width, height}, ink);
        }
        left += (stb_easy_font_width(letter) + LETTER_GAP) * FONT_ZOOM;
    }
}

static void draw_picture(const lk_image *sheet, lk_rect at, const lk_image *image,
                         lk_orientation orientation) {
    const ptrdiff_t step_x = orientation.reverse_x ? -1 : 1;
    const ptrdiff_t step_y = orientation.reverse_y ? -image->width : image->width;
    const ptrdiff_t right = orientation.swap ? step_y : step_x, down = orientation.swap ? step_x : step_y;
    size_t first = lk_image_index(image, orientation.reverse_x ? image->width - 1 : 0,
                                  orientation.reverse_y ? image->height - 1 : 0);
    for (int c = 0; c < 3; c++) {
        const float *from = lk_image_plane(image, c % image->channels) + first;
        for (int y = 0; y < at.height; y++) {
            float *row = lk_image_row(sheet, c, at.y + y) + at.x;
            for (int x = 0; x < at.width; x++) row[x] = from[y * down + x * right];
        }
    }
}

lk_status lk_sheet_draw(lk_image *out, const lk_sheet_entry *entries, int count, lk_orientation orientation,
                        lk_error *err) {
    const lk_image *first = entries[0].image;
    const int width = orientation.swap ? first->height : first->width;
    const int height = orientation.swap ? first->width : first->height;
    const int rows = count > 3 ? 2 : 1, columns = (count + rows - 1) / rows;
    const int cell_width = width + GUTTER_PX, cell_height = height + LABEL_PX;
    lk_status status =
        lk_image_create(out, columns * cell_width + GUTTER_PX, rows * cell_height + GUTTER_PX, 3, err);
    if (status) return status;
    fill(out, (lk_rect){0, 0, out->width, out->height}, paper);
    for (int i = 0; i < count; i++) {
        int row = i / columns, unused = lk_max_int((row + 1) * columns - count, 0);
        lk_rect at = {GUTTER_PX + i % columns * cell_width + unused * cell_width / 2,
                      LABEL_PX + row * cell_height, width, height};
        draw_picture(out, at, entries[i].image, orientation);
        draw_label(out, at.x, at.y - 11 * FONT_ZOOM, entries[i].label);
    }
    return LK_OK;
}
