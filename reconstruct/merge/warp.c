#include "reconstruct/merge/warp.h"

#include "core/frames/warp.h"
#include "core/image/filter.h"

#include <string.h>

lk_status lk_bend_shifts(lk_image *shift_px, const lk_outline *outline, const lk_camera *camera, int bin,
                         lk_error *err) {
    const lk_camera grid = lk_camera_binned(camera, bin),
                    coarse = lk_camera_binned(&grid, LK_SHIFT_FIELD_BIN);
    const lk_lens lens = lk_camera_lens(&grid);
    const lk_status status = lk_image_create(shift_px, coarse.width, coarse.height, 2, err);
    for (int y = 0; !status && y < coarse.height; y++)
        for (int x = 0; x < coarse.width; x++) {
            const lk_vec2 to = lk_unbinned((lk_vec2){(float)x, (float)y}, LK_SHIFT_FIELD_BIN);
            lk_vec2 from = to;
            for (int round = 0; round < 2;
                 round++) { // the bend is known where the skin was, not where it goes
                const lk_vec3 point_mm = lk_lens_point(
                    &lens, from.x, from.y, lk_outline_fate(outline, LK_FATE_DEPTH_MM, from.x, from.y, bin));
                const lk_vec3 was = lk_lens_project(&lens, point_mm);
                const lk_vec3 goes = lk_lens_project(
                    &lens, lk_add(point_mm, lk_outline_bend_mm(outline, from.x, from.y, bin)));
                from = (lk_vec2){to.x - lk_clamp(goes.x - was.x, -1000, 1000),
                                 to.y - lk_clamp(goes.y - was.y, -1000, 1000)};
            }
            lk_image_row(shift_px, 0, y)[x] = from.x - to.x, lk_image_row(shift_px, 1, y)[x] = from.y - to.y;
        }
    return status;
}

void lk_clear_dropped(const lk_image *rows, int top, const lk_outline *outline, int bin) {
    enum { RUN = 16 }; // the fate is smooth, so it is looked up only this often
    for (int y = 0; outline->fate.pixels && y < rows->height; y++) {
        float after = lk_outline_fate(outline, LK_FATE_KEPT, 0, (float)(top + y), bin);
        for (int from = 0; from < rows->width; from += RUN) {
            const float before = after;
            after = lk_outline_fate(outline, LK_FATE_KEPT, (float)(from + RUN), (float)(top + y), bin);
            if (lk_min(before, after) > 0.5f) continue;
            for (int x = from; x < lk_min_int(from + RUN, rows->width); x++)
                for (int c = 0; c < rows->channels && lk_mix(before, after, (float)(x - from) / RUN) <= 0.5f;
                     c++)
                    lk_image_row(rows, c, y)[x] = 0;
        }
    }
}

typedef struct {
    const lk_image *image;
    float step_limit;
} picture;

// A cubic reaches one pixel further than lk_warp_tile looks for what is clipped, so the marks are that much
// wider.
LK_KERNEL static void mark_unsound(float *restrict marks, const picture *p, int left, int y, int count) {
    const lk_image *image = p->image;
    const int first = left == 0, end = count - (left + count == image->width);
    const ptrdiff_t width = image->width, plane = image->channels == 3 ? (ptrdiff_t)lk_image_area(image) : 0;
    const float *middle = lk_image_row(image, 0, y) + left,
                limit = p->step_limit > 0 ? p->step_limit : INFINITY;
    for (int x = 0; x < count; x++)
        marks[x] = x < first || x >= end || y == 0 || y == image->height - 1 ? 1 : 0;
    for (int k = 0; y > 0 && y < image->height - 1 && k < 9; k++) {
        const float *restrict near = middle + (k / 3 - 1) * width + k % 3 - 1;
#pragma omp simd
        for (int x = first; x < end; x++) {
            const bool unmeasured = fabsf(near[x]) + fabsf(near[x + plane]) + fabsf(near[x + 2 * plane]) == 0;
            marks[x] = (unmeasured | (fabsf(near[x] - middle[x]) > limit * fabsf(middle[x]))) ? 1 : marks[x];
        }
    }
}

static void read_tile(lk_tile *out, const void *context, lk_rect rect) {
    const picture *p = context;
    for (int y = 0; y < rect.height; y++) {
        for (int c = 0; c < 3; c++)
            memcpy(out->rgb[c][y], lk_image_row(p->image, c % p->image->channels, rect.y + y) + rect.x,
                   (size_t)rect.width * sizeof(float));
        mark_unsound(out->clipped[y], p, rect.x, rect.y + y, rect.width);
    }
}

void lk_warp_rows(const lk_image *out, int top, const lk_image *image, const lk_image *shift_px,
                  float step_limit) {
    const picture p = {image, step_limit};
    const lk_tile_source source = {image->width, image->height, read_tile, &p};
    _Alignas(64) lk_tile tile;
    for (int y = 0; y < out->height; y += LK_TILE_HEIGHT)
        for (int x = 0; x < out->width; x += LK_TILE_WIDTH) {
            const lk_rect rect = lk_tile_rect(x, top + y, out->width, top + out->height);
            lk_warp_tile(&tile, &source, shift_px, rect);
            for (int c = 0; c < out->channels; c++)
                for (int row = 0; row < rect.height; row++) {
                    float *values = lk_image_row(out, c, y + row) + x;
                    for (int i = 0; i < rect.width; i++)
                        values[i] = tile.clipped[row][i] > 0 ? 0 : tile.rgb[c][row][i];
                }
        }
}
