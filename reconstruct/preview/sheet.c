#include "reconstruct/preview/sheet.h"

#include "core/image/text.h"

enum { GUTTER_PX = 16, LABEL_PX = 38, FONT_ZOOM = 2 };

void lk_sheet_place(const lk_image *sheet, lk_rect at, const lk_image *image, lk_orientation orientation) {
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
    lk_image_paint(out, (lk_rect){0, 0, out->width, out->height}, lk_paper);
    for (int i = 0; i < count; i++) {
        int row = i / columns, unused = lk_max_int((row + 1) * columns - count, 0);
        lk_rect at = {GUTTER_PX + i % columns * cell_width + unused * cell_width / 2,
                      LABEL_PX + row * cell_height, width, height};
        lk_sheet_place(out, at, entries[i].image, orientation);
        lk_text_draw(out, at.x, at.y - 11 * FONT_ZOOM, FONT_ZOOM, lk_ink, entries[i].label);
    }
    return LK_OK;
}
