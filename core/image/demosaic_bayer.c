// A Bayer mosaic to linear tiles, by the 5x5 filters of Malvar, He and Cutler (2004). They are linear,
// so sums and differences of frames stay exact and noise keeps its zero mean.
#include "core/image/store.h"

#include <string.h>

enum {
    MARGIN = 2,
    LEAD = 16, // where a row's first pixel lies in the window, so that it is aligned
    WINDOW_WIDTH = LEAD + LK_TILE_WIDTH + LEAD,
    WINDOW_HEIGHT = LK_TILE_HEIGHT + 2 * MARGIN,
};

// What turns a row's counts into balanced linear values, for its even and odd pixels.
typedef struct {
    float black[2], gain[2];
} row_levels;

// Gives the highest count.
LK_KERNEL static int balance_counts(float *restrict out, const uint16_t *restrict counts,
                                    const row_levels *levels, int count) {
    float black_even = levels->black[0], black_odd = levels->black[1];
    float gain_even = levels->gain[0], gain_odd = levels->gain[1];
    int highest = 0;
#pragma omp simd reduction(max : highest)
    for (int i = 0; i < count; i++) {
        out[i] = ((float)counts[i] - (i & 1 ? black_odd : black_even)) * (i & 1 ? gain_odd : gain_even);
        highest = lk_max_int(highest, counts[i]);
    }
    return highest;
}

// Fills out[-MARGIN] to out[width + MARGIN - 1], and tells whether any photosite there is clipped.
static bool load_row(float *out, const lk_photo *photo, int left, int width, int y) {
    const lk_photo_store *store = photo->store;
    row_levels levels;
    for (int i = 0; i < 2; i++) {
        levels.black[i] = store->black[y & 1][(left + i) & 1];
        levels.gain[i] = store->scale * photo->facts.balance[store->colour[y & 1][(left + i) & 1]];
    }
    const uint16_t *counts = lk_store_mosaic_row(photo, y);
    int highest = balance_counts(out, counts + left, &levels, width);
    const int margins[2 * MARGIN] = {-2, -1, width, width + 1};
    for (int k = 0; k < 2 * MARGIN; k++) {
        int i = margins[k], count = counts[lk_store_mirrored(left + i, photo->width)];
        out[i] = ((float)count - levels.black[i & 1]) * levels.gain[i & 1];
        highest = lk_max_int(highest, count);
    }
    return (float)highest >= photo->facts.clip;
}

// A row holds green and one more colour, `near`; the rows beside it hold green and `far`. `at` points
// into the window, and `unbalance` is for near, green and far.
// With `restrict`, clang carries loads from one pixel to the next and then cannot vectorise.
LK_KERNEL static void interpolate_row(float *near, float *green, float *far, const float *at,
                                      int green_parity, const float unbalance[3], int count) {
    const float *up = at - WINDOW_WIDTH, *down = at + WINDOW_WIDTH;
    const float *up2 = up - WINDOW_WIDTH, *down2 = down + WINDOW_WIDTH;
    float near_gain = unbalance[0], green_gain = unbalance[1], far_gain = unbalance[2];
#pragma omp simd
    for (int i = 0; i < count; i++) {
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): load_row fills the window
        float own = at[i], across = at[i - 1] + at[i + 1], along = up[i] + down[i];
        float across2 = at[i - 2] + at[i + 2], along2 = up2[i] + down2[i];
        float corners = (up[i - 1] + up[i + 1]) + (down[i - 1] + down[i + 1]);
        float curvature = own - 0.25f * (across2 + along2), detail = 0.625f * own - 0.125f * corners;
        float near_at_green = 0.5f * across + detail + (0.0625f * along2 - 0.125f * across2);
        float far_at_green = 0.5f * along + detail + (0.0625f * across2 - 0.125f * along2);
        float green_at_near = 0.25f * (across + along) + 0.5f * curvature;
        float far_at_near = 0.25f * corners + 0.75f * curvature;
        bool is_green = (i & 1) == green_parity;
        near[i] = (is_green ? near_at_green : own) * near_gain;
        green[i] = (is_green ? own : green_at_near) * green_gain;
        far[i] = (is_green ? far_at_green : far_at_near) * far_gain;
    }
}

LK_INLINE int highest_of_three(const uint16_t *const rows[3], int x) {
    return lk_max_int(lk_max_int(rows[0][x], rows[1][x]), rows[2][x]);
}

// Marks the pixels of a row that have a clipped photosite among their 3x3.
LK_KERNEL static void mark_clipped_row(float *restrict out, const lk_photo *photo, int left, int width,
                                       int y) {
    const uint16_t *const rows[3] = {lk_store_mosaic_row(photo, y - 1), lk_store_mosaic_row(photo, y),
                                     lk_store_mosaic_row(photo, y + 1)};
    int columns[LK_TILE_WIDTH + 2];
    columns[0] = highest_of_three(rows, lk_store_mirrored(left - 1, photo->width));
    for (int i = 0; i < width; i++) columns[i + 1] = highest_of_three(rows, left + i);
    columns[width + 1] = highest_of_three(rows, lk_store_mirrored(left + width, photo->width));
    float clip = photo->facts.clip;
    for (int i = 0; i < width; i++)
        out[i] = (float)lk_max_int(lk_max_int(columns[i], columns[i + 1]), columns[i + 2]) >= clip ? 1 : 0;
}

void lk_store_demosaic_bayer(lk_tile *out, const lk_photo *photo, lk_rect rect) {
    _Alignas(64) float window[WINDOW_HEIGHT * WINDOW_WIDTH];
    bool has_clipped[WINDOW_HEIGHT] = {0};
    for (int y = 0; y < rect.height + 2 * MARGIN; y++)
        has_clipped[y] =
            load_row(&window[y * WINDOW_WIDTH + LEAD], photo, rect.x, rect.width, rect.y + y - MARGIN);

    const float *balance = photo->facts.balance;
    for (int y = 0; y < rect.height; y++) {
        const int *colours = photo->store->colour[(rect.y + y) & 1];
        int green_column = colours[1] == 1, near = colours[!green_column], far = 2 - near;
        const float unbalance[3] = {1 / balance[near], 1 / balance[1], 1 / balance[far]};
        interpolate_row(out->rgb[near][y], out->rgb[1][y], out->rgb[far][y],
                        &window[(y + MARGIN) * WINDOW_WIDTH + LEAD], (green_column + rect.x) & 1, unbalance,
                        rect.width);
        if (has_clipped[y + MARGIN - 1] || has_clipped[y + MARGIN] || has_clipped[y + MARGIN + 1])
            mark_clipped_row(out->clipped[y], photo, rect.x, rect.width, rect.y + y);
        else
            memset(out->clipped[y], 0, (size_t)rect.width * sizeof(float));
    }
}
