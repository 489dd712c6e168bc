// core/image/store.h: how a photograph's samples lie in memory. Private to core/image/.
#pragma once
#include "core/image/photo.h"

#include <stdint.h>

typedef enum { LK_STORE_BAYER, LK_STORE_UINT8, LK_STORE_UINT16, LK_STORE_FLOAT } lk_store_kind;

typedef struct lk_photo_store {
    lk_store_kind kind;
    void *memory;  // owned; `samples` lies within it
    void *samples; // the top left pixel's first
    // In samples, from one pixel, row or channel to the next.
    size_t pixel_stride, row_stride, channel_stride;

    float *linear_from_code; // owned; for the integer kinds
    unsigned max_code;

    // For the Bayer and float kinds: a sample, less its black, times `scale` is linear.
    float scale;
    float clip; // a sample this high is clipped
    // By row and column, even or odd.
    int colour[2][2];
    float black[2][2];
} lk_photo_store;

// Refuses a picture that is empty or beyond the limits.
LK_MUST_CHECK lk_status lk_store_check_size(const char *path, int64_t width, int64_t height, lk_error *err);

// Checks the size, sets it in `photo`, and allocates zeroed pixels of `samples` interleaved samples each.
// Three or more are red, green, blue and extras; fewer are grey and an extra.
LK_MUST_CHECK lk_status lk_store_create(lk_photo *photo, lk_store_kind kind, int64_t width, int64_t height,
                                        int samples, const char *path, lk_error *err);

size_t lk_store_sample_bytes(const lk_photo_store *store);

// lk_photo_linearize for LK_STORE_BAYER.
void lk_store_demosaic(lk_tile *out, const lk_photo *photo, lk_rect rect);
