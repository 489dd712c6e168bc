// Any mosaic with all three colours in every 3x3, such as X-Trans, to linear tiles. A missing colour is
// the mean of its photosites there: plain and slow, but linear like the Bayer filters.
#include "core/image/store.h"

// The photosite's own colour is given this weight, so that it stands as measured.
static const float own_weight = 1e9f;

static void interpolate_pixel(lk_tile *out, const lk_photo *photo, lk_rect rect, int x, int y) {
    const lk_photo_store *store = photo->store;
    // At an edge the 3x3 moves inward, so that it still holds every colour.
    int left = lk_clamp_int(x - 1, 0, photo->width - 3), top = lk_clamp_int(y - 1, 0, photo->height - 3);
    float sum[3] = {0}, total[3] = {0}, highest = 0;
    for (int row = top; row < top + 3; row++) {
        const uint16_t *counts = (const uint16_t *)store->samples + (size_t)row * store->row_stride;
        const int *colours = store->colour[row % LK_MOSAIC_PERIOD];
        const float *blacks = store->black[row % LK_MOSAIC_PERIOD];
        for (int column = left; column < left + 3; column++) {
            int phase = column % LK_MOSAIC_PERIOD, in_line = (row == y) + (column == x);
            float weight = in_line == 2 ? own_weight : (float)(1 + in_line), count = counts[column];
            sum[colours[phase]] += weight * (count - blacks[phase]);
            total[colours[phase]] += weight;
            highest = lk_max(highest, count);
        }
    }
    for (int c = 0; c < 3; c++)
        out->rgb[c][y - rect.y][x - rect.x] = store->scale * sum[c] / lk_max(total[c], 1);
    out->clipped[y - rect.y][x - rect.x] = highest >= photo->facts.clip ? 1 : 0;
}

void lk_store_demosaic_any(lk_tile *out, const lk_photo *photo, lk_rect rect) {
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++) interpolate_pixel(out, photo, rect, x, y);
}
