// core/image/store.h: how a photograph's samples lie in memory. Private to core/image/.
#pragma once
#include "core/image/photo.h"

#include <stdint.h>

typedef enum {
    LK_STORE_BAYER,  // a sensor's 16-bit counts, one a pixel, under a 2x2 pattern
    LK_STORE_MOSAIC, // likewise under any pattern that repeats every LK_MOSAIC_PERIOD pixels
    LK_STORE_COUNTS, // a sensor's 16-bit counts, every channel at every pixel
    LK_STORE_UINT8,
    LK_STORE_UINT16,
    LK_STORE_FLOAT,
} lk_store_kind;

enum { LK_MOSAIC_PERIOD = 6 };

typedef struct lk_photo_store {
    lk_store_kind kind;
    void *memory;  // owned; `samples` lies within it
    void *samples; // the top left pixel's first
    // In samples, from one pixel, row or channel to the next.
    size_t pixel_stride, row_stride, channel_stride;

    int alpha_sample; // its place among the channels, where the photograph has alpha

    float *linear_from_code; // owned; for the UINT kinds

    // For a sensor's counts: a count, less its black, times `scale` is linear.
    float scale;
    int colour[LK_MOSAIC_PERIOD][LK_MOSAIC_PERIOD];  // by row and column
    float black[LK_MOSAIC_PERIOD][LK_MOSAIC_PERIOD]; // likewise; LK_STORE_COUNTS has black[0][channel]
} lk_photo_store;

// Refuses a picture that is empty or beyond the limits.
LK_MUST_CHECK lk_status lk_store_check_size(const char *path, int64_t width, int64_t height, lk_error *err);

// Checks the size, sets it in `photo`, and allocates zeroed pixels of `samples` interleaved samples each.
// Three or more are red, green, blue and extras; fewer are grey and an extra.
LK_MUST_CHECK lk_status lk_store_create(lk_photo *photo, lk_store_kind kind, int64_t width, int64_t height,
                                        int samples, const char *path, lk_error *err);

// Lays a new store out as a whole plane for each sample instead.
void lk_store_make_planar(lk_photo *photo);

size_t lk_store_sample_bytes(const lk_photo_store *store);

// Mirrors about the first and last pixels, which keeps a Bayer photosite's colour.
LK_INLINE int lk_store_mirrored(int at, int size) {
    return at < 0 ? -at : at >= size ? 2 * size - 2 - at : at;
}

LK_INLINE const uint16_t *lk_store_mosaic_row(const lk_photo *photo, int y) {
    return (const uint16_t *)photo->store->samples +
           (size_t)lk_store_mirrored(y, photo->height) * photo->store->row_stride;
}

// lk_photo_linearize for LK_STORE_BAYER and for LK_STORE_MOSAIC.
void lk_store_demosaic_bayer(lk_tile *out, const lk_photo *photo, lk_rect rect);
void lk_store_demosaic_any(lk_tile *out, const lk_photo *photo, lk_rect rect);
