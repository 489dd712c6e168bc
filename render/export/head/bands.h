// render/export/head/bands.h: work on a texture a band of rows at a time, on all threads.
#pragma once
#include "core/formats/texture.h"

enum { LK_BAND_SPARE_BYTES = 32 };

typedef struct {
    lk_image pixels; // whole rows
    int tile, top;   // a place in the texture's tiles, and the first row
    void *spare;     // LK_BAND_SPARE_BYTES for each texel
} lk_band;

typedef void lk_band_function(const lk_band *band, const void *context);

LK_MUST_CHECK lk_status lk_bands_read(const lk_texture *texture, lk_band_function *visit, const void *context,
                                      const lk_job *job, lk_error *err);

// The texture keeps what `visit` leaves in the band.
LK_MUST_CHECK lk_status lk_bands_edit(const lk_texture *texture, lk_band_function *visit, const void *context,
                                      const lk_job *job, lk_error *err);

// The same rows of another texture, in the band's spare memory.
lk_image lk_band_fetch(const lk_band *band, const lk_texture *other);
