// Stored samples to linear tiles.
#include "core/image/store.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <string.h>

LK_KERNEL static void raise_clipped(float *restrict clipped, const float *restrict values, float limit,
                                    int count) {
    for (int i = 0; i < count; i++) clipped[i] = values[i] >= limit ? 1 : clipped[i];
}

LK_KERNEL static void linearize_floats(float *restrict out, float *restrict clipped,
                                       const float *restrict samples, size_t stride, int count) {
    for (int i = 0; i < count; i++) out[i] = samples[(size_t)i * stride];
    for (int i = 0; i < count; i++) {
        bool finite = fabsf(out[i]) <= FLT_MAX;
        clipped[i] = finite ? clipped[i] : 1;
        out[i] = finite ? out[i] : 0;
    }
}

// Converts one channel of a row, from sample `at` on, and raises `clipped` where that channel is.
static void linearize_row(float *restrict out, float *restrict clipped, const lk_photo *photo, int channel,
                          size_t at, int count) {
    const lk_photo_store *store = photo->store;
    const uint8_t *bytes = store->samples;
    const uint16_t *words = store->samples;
    const float *table = store->linear_from_code;
    size_t stride = store->pixel_stride;
    if (store->kind == LK_STORE_FLOAT) {
        linearize_floats(out, clipped, (const float *)store->samples + at, stride, count);
    } else if (store->kind == LK_STORE_UINT8) {
        for (int i = 0; i < count; i++, at += stride) out[i] = table[bytes[at]];
        raise_clipped(clipped, out, table[UINT8_MAX], count);
    } else if (store->kind == LK_STORE_UINT16) {
        for (int i = 0; i < count; i++, at += stride) out[i] = table[words[at]];
        raise_clipped(clipped, out, table[UINT16_MAX], count);
    } else {
        float black = store->black[0][channel], scale = store->scale;
        for (int i = 0; i < count; i++, at += stride) out[i] = ((float)words[at] - black) * scale;
        raise_clipped(clipped, out, (photo->facts.clip - black) * scale, count);
    }
}

static void linearize_pixels(lk_tile *out, const lk_photo *photo, lk_rect rect) {
    const lk_photo_store *store = photo->store;
    size_t row_bytes = (size_t)rect.width * sizeof(float);
    for (int y = 0; y < rect.height; y++) {
        size_t at = (size_t)(rect.y + y) * store->row_stride + (size_t)rect.x * store->pixel_stride;
        memset(out->clipped[y], 0, row_bytes);
        for (int c = 0; c < photo->channels; c++, at += store->channel_stride)
            linearize_row(out->rgb[c][y], out->clipped[y], photo, c, at, rect.width);
        for (int c = photo->channels; c < 3; c++) memcpy(out->rgb[c][y], out->rgb[0][y], row_bytes);
    }
}

void lk_photo_linearize(lk_tile *out, const lk_photo *photo, lk_rect rect) {
    assert(rect.x >= 0 && rect.width <= LK_TILE_WIDTH && rect.x + rect.width <= photo->width);
    assert(rect.y >= 0 && rect.height <= LK_TILE_HEIGHT && rect.y + rect.height <= photo->height);
    if (photo->store->kind == LK_STORE_BAYER)
        lk_store_demosaic_bayer(out, photo, rect);
    else if (photo->store->kind == LK_STORE_MOSAIC)
        lk_store_demosaic_any(out, photo, rect);
    else
        linearize_pixels(out, photo, rect);
}

void lk_photo_read_alpha(float *out, const lk_photo *photo, int y) {
    const lk_photo_store *store = photo->store;
    size_t at = (size_t)y * store->row_stride + (size_t)store->alpha_sample * store->channel_stride;
    for (int x = 0; x < photo->width; x++, at += store->pixel_stride)
        out[x] = store->kind == LK_STORE_UINT8    ? (float)((const uint8_t *)store->samples)[at] / UINT8_MAX
                 : store->kind == LK_STORE_UINT16 ? (float)((const uint16_t *)store->samples)[at] / UINT16_MAX
                                                  : lk_clamp(((const float *)store->samples)[at], 0, 1);
}

lk_status lk_photo_to_image(lk_image *out, const lk_photo *photo, lk_error *err) {
    lk_status status = lk_image_create(out, photo->width, photo->height, photo->channels, err);
    if (status) return status;
    lk_tile tile;
    for (int top = 0; top < photo->height; top += LK_TILE_HEIGHT)
        for (int left = 0; left < photo->width; left += LK_TILE_WIDTH) {
            lk_rect rect = lk_tile_rect(left, top, photo->width, photo->height);
            lk_photo_linearize(&tile, photo, rect);
            for (int c = 0; c < photo->channels; c++)
                for (int y = 0; y < rect.height; y++)
                    memcpy(lk_image_row(out, c, top + y) + left, tile.rgb[c][y],
                           (size_t)rect.width * sizeof(float));
        }
    return LK_OK;
}
