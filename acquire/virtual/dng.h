// acquire/virtual/dng.h: a Bayer mosaic as an uncompressed DNG, through libtiff.
#pragma once
#include "core/error.h"

#include <stdint.h>

typedef struct {
    int width, height;
    int black, white;                   // codes
    const float (*camera_from_srgb)[3]; // three rows, linear
    uint16_t *codes;                    // rows from the top: red green, then green blue
} lk_dng;

LK_MUST_CHECK lk_status lk_dng_write(const char *path, const lk_dng *dng, lk_error *err);
