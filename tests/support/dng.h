// tests/support/dng.h: small DNG files with known counts.
#pragma once
#include "core/image/image.h"

#include <stdbool.h>
#include <stdint.h>

#define XTRANS_PATTERN "GGRGGBGGBGGRBRGRBGGGBGGRGGRGGBRBGBRG"

typedef struct {
    int width, height;   // as stored, and at least 22, which LibRaw asks for
    const char *pattern; // 2x2 or 6x6 letters, from the active area's corner; NULL for no mosaic
    int samples;         // without a mosaic: 1 or 3
    int margin;          // at the left and top, outside the active area
    float black[4];      // for each place in a 2x2
    uint32_t white;
    float neutral[3]; // the camera's response to grey; 0 to leave it out
    int orientation;
    bool big_endian, thumbnail_first;
    bool doubling_table; // a linearisation table that doubles every count
} test_dng;

// `counts` has a value for each sample of each stored pixel.
void write_dng(const char *path, const test_dng *dng, const uint16_t *counts);

// 0, 1 or 2: the colour over a stored photosite.
int dng_colour(const test_dng *dng, int x, int y);

// Writes a photograph of `scene` (three planes at the stored size), with 0 at black and 1 at `range` above.
void write_dng_of(const char *path, const test_dng *dng, const lk_image *scene, float range);
