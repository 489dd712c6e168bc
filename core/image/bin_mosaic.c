#include "core/image/bin_mosaic.h"

#include "core/image/store.h"
#include "core/memory.h"

#include <string.h>

// Column sums over the even rows of a band, or its odd ones.
typedef struct {
    uint32_t *counts;
    uint16_t *clipped;
    int rows;
} columns;

bool lk_photo_is_bayer(const lk_photo *photo) { return photo->store->kind == LK_STORE_BAYER; }

LK_KERNEL static void add_mosaic_row(uint32_t *restrict counts, uint16_t *restrict clipped,
                                     const uint16_t *restrict row, uint16_t unclipped, int width) {
    for (int x = 0; x < width; x++) counts[x] += row[x], clipped[x] += row[x] > unclipped;
}

static void finish_block(const lk_image *out, size_t at, const lk_photo_store *store, const columns sums[2],
                         int left, int right) {
    float green = 0, greens = 0, most_clipped = 0;
    for (int site = 0; site < 4; site++) {
        const int row = site / 2, first = left + site % 2;
        uint32_t count = 0, clipped = 0;
        for (int x = first; x < right; x += 2) count += sums[row].counts[x], clipped += sums[row].clipped[x];
        const int across = (right - first + 1) / 2;
        const float sites = (float)(sums[row].rows * across);
        most_clipped = lk_max(most_clipped, (float)clipped / lk_max(sites, 1));
        if (store->colour[row][first % 2] != 1) continue;
        green += (float)count - sites * store->black[row][first % 2], greens += sites;
    }
    lk_image_plane(out, 0)[at] = green * store->scale / lk_max(greens, 1);
    lk_image_plane(out, 1)[at] = most_clipped;
}

lk_status lk_photo_bin_green(lk_image *out, const lk_photo *photo, int bin, lk_error *err) {
    const lk_photo_store *store = photo->store;
    const int width = photo->width, height = photo->height;
    const uint16_t unclipped = (uint16_t)lk_clamp(photo->facts.clip - 1, 0, UINT16_MAX);
    uint32_t *counts = NULL;
    uint16_t *clipped = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(counts, 2 * width, err));
    LK_TRY(LK_ALLOCATE(clipped, 2 * width, err));
    LK_TRY(lk_image_create(out, (width + bin - 1) / bin, (height + bin - 1) / bin, 2, err));
    for (int band = 0; band < out->height; band++) {
        columns sums[2] = {{counts, clipped, 0}, {counts + width, clipped + width, 0}};
        memset(counts, 0, 2 * (size_t)width * sizeof *counts);
        memset(clipped, 0, 2 * (size_t)width * sizeof *clipped);
        for (int y = band * bin; y < lk_min_int((band + 1) * bin, height); y++) {
            const uint16_t *row = (const uint16_t *)store->samples + (size_t)y * store->row_stride;
            add_mosaic_row(sums[y % 2].counts, sums[y % 2].clipped, row, unclipped, width);
            sums[y % 2].rows++;
        }
        for (int x = 0; x < out->width; x++)
            finish_block(out, lk_image_index(out, x, band), store, sums, x * bin,
                         lk_min_int((x + 1) * bin, width));
    }
done:
    free(counts);
    free(clipped);
    return status;
}
