#include "reconstruct/check/sharpness.h"

#include "core/image/statistics.h"

enum { BANDS = 48, FEWEST_EDGES = 8, PROFILE_ROWS = 4, REACH = 3 };

// The column of the highest step along row `y` that stands upright and at least doubles the light, or -1.
// A smooth surface's shading makes no such step, so its width is the lens's doing.
static int find_step(const lk_image *small, int y, float least) {
    const float *row = lk_image_row(small, 0, y), *clipped = lk_image_row(small, 1, y);
    const float *above = lk_image_row(small, 0, y - 1), *below = lk_image_row(small, 0, y + 1);
    int best = -1;
    for (int x = REACH; x < small->width - REACH; x++) {
        const float step = fabsf(row[x + 1] - row[x - 1]);
        const float high = lk_max(row[x - REACH], row[x + REACH]),
                    low = lk_min(row[x - REACH], row[x + REACH]);
        if (step > least && high > 2 * low && step > 1.5f * fabsf(below[x] - above[x]) &&
            clipped[x - 1] + clipped[x] + clipped[x + 1] == 0)
            best = x, least = step;
    }
    return best;
}

// An edge's slope is the blur itself: a bell, whose area over its height is sigma times root two pi.
static float step_sigma_px(const lk_photo *photo, lk_rect rect, float sign) {
    _Alignas(64) lk_tile tile;
    lk_photo_linearize(&tile, photo, rect);
    float slope[LK_TILE_WIDTH] = {0};
    int peak = 0;
    for (int x = 1; x < rect.width - 1; x++) {
        for (int y = 0; y < rect.height; y++)
            slope[x] += sign * (tile.rgb[1][y][x + 1] - tile.rgb[1][y][x - 1]);
        if (slope[x] > slope[peak]) peak = x;
    }
    if (!peak) return 0;
    float area = slope[peak];
    for (int way = -1; way <= 1; way += 2)
        for (int x = peak + way; slope[x] > 0.2f * slope[peak]; x += way) area += slope[x];
    const float share_above_a_fifth = 0.93f;
    return area / share_above_a_fifth / slope[peak] / sqrtf(2 * LK_PI);
}

float lk_edge_blur_px(const lk_photo *photo, const lk_image *small, int bin) {
    const int width = lk_min_int(lk_clamp_int(8 * bin, 24, LK_TILE_WIDTH), photo->width);
    if (small->height < 3 || photo->height < PROFILE_ROWS) return 0;
    const float least = 0.08f * lk_image_quantile(small, NULL, 0.97f);
    float sigmas_px[BANDS];
    int count = 0;
    for (int band = 0; band < BANDS; band++) {
        const int y = 1 + band * (small->height - 2) / BANDS, x = find_step(small, y, least);
        if (x < 0) continue;
        const lk_rect rect = {
            lk_clamp_int(x * bin + (bin - width) / 2, 0, photo->width - width),
            lk_clamp_int(y * bin + (bin - PROFILE_ROWS) / 2, 0, photo->height - PROFILE_ROWS), width,
            PROFILE_ROWS};
        const float *row = lk_image_row(small, 0, y);
        sigmas_px[count] = step_sigma_px(photo, rect, row[x + 1] > row[x - 1] ? 1 : -1);
        count += sigmas_px[count] > 0;
    }
    return count < FEWEST_EDGES ? 0 : lk_select(sigmas_px, count, 0.25f);
}
