// Column sums of a Bayer mosaic's colours, straight from its counts. Each colour is interpolated linearly,
// which centres it on the block whatever the block's size, and is all that a mean over several pixels needs.
#include "core/image/store.h"

enum { WIDTH = LK_TILE_WIDTH + 2 };

// One parity of rows, summed: entry i + 1 is the column `left` + i.
typedef struct {
    float counts[WIDTH], weight;
} row_sum;

LK_KERNEL static void add_counts(float *restrict sums, float *restrict clipped,
                                 const uint16_t *restrict counts, float weight, float clipped_weight,
                                 float clip, int count) {
    for (int i = 0; i < count; i++) {
        sums[i] += weight * (float)counts[i];
        clipped[i] += (float)counts[i] >= clip ? clipped_weight : 0;
    }
}

// Adds the two colours of a parity of rows to `even` and `odd`, named for the columns that hold them.
LK_KERNEL static void add_colors(float *restrict even, float *restrict odd, const row_sum *sum,
                                 const float black[2], const float gain[2], int count) {
    const float *at = sum->counts + 1, even_black = black[0] * sum->weight,
                odd_black = black[1] * sum->weight;
    const float even_gain = gain[0], odd_gain = gain[1];
    for (int i = 0; i < count; i++) {
        const float between = 0.5f * (at[i - 1] + at[i + 1]);
        even[i] += ((i & 1 ? between : at[i]) - even_black) * even_gain;
        odd[i] += ((i & 1 ? at[i] : between) - odd_black) * odd_gain;
    }
}

bool lk_photo_is_bayer(const lk_photo *photo) { return photo->store->kind == LK_STORE_BAYER; }

void lk_photo_add_columns(float sums[4][LK_TILE_WIDTH], const lk_photo *photo, lk_rect rect, float gain) {
    const lk_photo_store *store = photo->store;
    const int bottom = rect.y + rect.height;
    const int before = lk_store_mirrored(rect.x - 1, photo->width),
              after = lk_store_mirrored(rect.x + rect.width, photo->width);
    row_sum rows[2] = {0};
    for (int y = rect.y - 1; y <= bottom; y++) {
        const uint16_t *counts = lk_store_mosaic_row(photo, y);
        const float own = y >= rect.y && y < bottom ? 1 : 0;
        const float weight = own + (y > rect.y ? 0.5f : 0) + (y + 1 < bottom ? 0.5f : 0);
        row_sum *sum = &rows[y & 1];
        // A clipped photosite spoils the four pixels that its colour stands for.
        add_counts(sum->counts + 1, sums[3], counts + rect.x, weight, 4 * own, photo->facts.clip, rect.width);
        sum->counts[0] += weight * (float)counts[before],
            sum->counts[rect.width + 1] += weight * (float)counts[after];
        sum->weight += weight;
    }
    for (int parity = 0; parity < 2; parity++) {
        float black[2], gains[2];
        int color[2];
        for (int i = 0; i < 2; i++) {
            color[i] = store->colour[parity][(rect.x + i) & 1],
            black[i] = store->black[parity][(rect.x + i) & 1];
            gains[i] = gain * store->scale * (color[i] == 1 ? 0.5f : 1);
        }
        add_colors(sums[color[0]], sums[color[1]], &rows[parity], black, gains, rect.width);
    }
}
