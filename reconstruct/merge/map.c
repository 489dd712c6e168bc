#include "reconstruct/merge/map.h"

#include "render/asset/map.h"

#include <string.h>

lk_status lk_map_read_binned(lk_image *out, const char *folder, const lk_scan_view *view, lk_map map, int bin,
                             lk_error *err) {
    const lk_camera small = lk_camera_binned(&view->camera, bin);
    const int width = view->camera.width;
    lk_exr_rows *rows = NULL;
    lk_image sums = {0};
    lk_status status;
    LK_TRY(lk_image_create(out, small.width, small.height, 3, err));
    LK_TRY(lk_image_create(&sums, small.width * bin, 1, 3, err));
    LK_TRY(lk_view_map_open(&rows, folder, view, map, err));
    for (int y = 0; y < small.height; y++) {
        const int count = lk_min_int(bin, view->camera.height - y * bin);
        memset(sums.pixels, 0, 3 * lk_image_area(&sums) * sizeof(float));
        for (int k = 0; k < count; k++) {
            const float *row[3];
            LK_TRY(lk_exr_rows_read(row, rows, y * bin + k, err));
            for (int c = 0; c < 3; c++)
                for (int x = 0; x < width; x++) lk_image_plane(&sums, c)[x] += lk_clamp(row[c][x], 0, 65504);
        }
        for (int c = 0; c < 3; c++)
            for (int x = 0; x < small.width; x++) {
                float sum = 0;
                for (int k = 0; k < bin; k++) sum += lk_image_plane(&sums, c)[x * bin + k];
                lk_image_row(out, c, y)[x] = sum / (float)(count * lk_min_int(bin, width - x * bin));
            }
    }
done:
    lk_exr_rows_free(rows);
    lk_image_free(&sums);
    return status;
}
