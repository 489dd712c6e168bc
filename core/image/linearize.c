// Stored samples to linear tiles.
#include "core/image/store.h"
#include "core/memory.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <string.h>

// Each of these converts one channel of a row, and raises `clipped` where that channel is.
LK_KERNEL static void linearize_uint8(float *restrict out, float *restrict clipped, const uint8_t *codes,
                                      const lk_photo_store *store, int count) {
    const float *table = store->linear_from_code;
    int stride = (int)store->pixel_stride, top = (int)store->max_code;
    for (int i = 0; i < count; i++, codes += stride) out[i] = table[*codes];
    float limit = table[top];
    for (int i = 0; i < count; i++) clipped[i] = out[i] >= limit ? 1 : clipped[i];
}

LK_KERNEL static void linearize_uint16(float *restrict out, float *restrict clipped, const uint16_t *codes,
                                       const lk_photo_store *store, int count) {
    const float *table = store->linear_from_code;
    int stride = (int)store->pixel_stride, top = (int)store->max_code;
    for (int i = 0; i < count; i++, codes += stride) out[i] = table[*codes];
    float limit = table[top];
    for (int i = 0; i < count; i++) clipped[i] = out[i] >= limit ? 1 : clipped[i];
}

LK_KERNEL static void linearize_float(float *restrict out, float *restrict clipped, const float *samples,
                                      const lk_photo_store *store, int count) {
    size_t stride = store->pixel_stride;
    float scale = store->scale, clip = store->clip;
    for (int i = 0; i < count; i++) out[i] = samples[(size_t)i * stride];
#pragma omp simd
    for (int i = 0; i < count; i++) {
        bool finite = fabsf(out[i]) <= FLT_MAX;
        clipped[i] = finite & (out[i] < clip) ? clipped[i] : 1;
        out[i] = finite ? out[i] * scale : 0;
    }
}

static void linearize_row(float *out, float *clipped, const lk_photo_store *store, size_t at, int count) {
    if (store->kind == LK_STORE_UINT8)
        linearize_uint8(out, clipped, (const uint8_t *)store->samples + at, store, count);
    else if (store->kind == LK_STORE_UINT16)
        linearize_uint16(out, clipped, (const uint16_t *)store->samples + at, store, count);
    else
        linearize_float(out, clipped, (const float *)store->samples + at, store, count);
}

void lk_photo_linearize(lk_tile *out, const lk_photo *photo, lk_rect rect) {
    assert(rect.x >= 0 && rect.width <= LK_TILE_WIDTH && rect.x + rect.width <= photo->width);
    assert(rect.y >= 0 && rect.height <= LK_TILE_HEIGHT && rect.y + rect.height <= photo->height);
    const lk_photo_store *store = photo->store;
    if (store->kind == LK_STORE_BAYER) {
        lk_store_demosaic(out, photo, rect);
        return;
    }
    size_t row_bytes = (size_t)rect.width * sizeof(float);
    for (int y = 0; y < rect.height; y++) {
        size_t at = (size_t)(rect.y + y) * store->row_stride + (size_t)rect.x * store->pixel_stride;
        memset(out->clipped[y], 0, row_bytes);
        for (int c = 0; c < photo->channels; c++, at += store->channel_stride)
            linearize_row(out->rgb[c][y], out->clipped[y], store, at, rect.width);
        for (int c = photo->channels; c < 3; c++) memcpy(out->rgb[c][y], out->rgb[0][y], row_bytes);
    }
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
