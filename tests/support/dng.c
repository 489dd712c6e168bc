#include "tests/support/dng.h"

#include "tests/support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

enum { THUMBNAIL_SIDE = 32, TABLE_LENGTH = 8192, PHOTOMETRIC_LINEAR_RAW = 34892 };

static int pattern_side(const test_dng *dng) { return strlen(dng->pattern) == 4 ? 2 : 6; }
static int samples_of(const test_dng *dng) { return dng->pattern ? 1 : dng->samples; }
static int colour_of(char letter) { return letter == 'R' ? 0 : letter == 'G' ? 1 : 2; }

int dng_colour(const test_dng *dng, int x, int y) {
    int side = pattern_side(dng), shift = side - dng->margin % side;
    return colour_of(dng->pattern[(y + shift) % side * side + (x + shift) % side]);
}

static void set_layout(TIFF *tiff, int width, int height, int bits, int samples, int photometric) {
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, height);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, samples);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, photometric);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, height);
}

static void set_camera(TIFF *tiff, const test_dng *dng) {
    TIFFSetField(tiff, TIFFTAG_DNGVERSION, "\1\4\0\0");
    TIFFSetField(tiff, TIFFTAG_MAKE, "Test");
    TIFFSetField(tiff, TIFFTAG_MODEL, "Sensor");
    if (dng->orientation) TIFFSetField(tiff, TIFFTAG_ORIENTATION, dng->orientation);
    if (dng->neutral[0] > 0) TIFFSetField(tiff, TIFFTAG_ASSHOTNEUTRAL, 3, dng->neutral);
}

static void write_thumbnail(TIFF *tiff) {
    uint8_t pixels[THUMBNAIL_SIDE * THUMBNAIL_SIDE * 3] = {0};
    set_layout(tiff, THUMBNAIL_SIDE, THUMBNAIL_SIDE, 8, 3, PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
    TIFFSetField(tiff, TIFFTAG_SUBIFD, 1, (uint64_t[]){0});
    assert_true(TIFFWriteEncodedStrip(tiff, 0, pixels, sizeof pixels) > 0 && TIFFWriteDirectory(tiff));
}

static void set_sensor(TIFF *tiff, const test_dng *dng) {
    int samples = samples_of(dng);
    set_layout(tiff, dng->width, dng->height, 16, samples,
               dng->pattern ? PHOTOMETRIC_CFA : PHOTOMETRIC_LINEAR_RAW);
    TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, 0);
    if (dng->pattern) {
        uint16_t side = (uint16_t)pattern_side(dng);
        uint8_t colours[36];
        for (int i = 0; i < side * side; i++) colours[i] = (uint8_t)colour_of(dng->pattern[i]);
        TIFFSetField(tiff, TIFFTAG_CFAREPEATPATTERNDIM, (uint16_t[]){side, side});
        TIFFSetField(tiff, TIFFTAG_CFAPATTERN, side * side, colours);
        TIFFSetField(tiff, TIFFTAG_BLACKLEVELREPEATDIM, (uint16_t[]){2, 2});
    }
    TIFFSetField(tiff, TIFFTAG_BLACKLEVEL, dng->pattern ? 4 : samples, dng->black);
    TIFFSetField(tiff, TIFFTAG_WHITELEVEL, samples, (uint32_t[]){dng->white, dng->white, dng->white});
    uint32_t margin = (uint32_t)dng->margin;
    TIFFSetField(tiff, TIFFTAG_ACTIVEAREA,
                 (uint32_t[]){margin, margin, (uint32_t)dng->height, (uint32_t)dng->width});
    if (dng->doubling_table) {
        uint16_t table[TABLE_LENGTH];
        for (int i = 0; i < TABLE_LENGTH; i++) table[i] = (uint16_t)(2 * i);
        TIFFSetField(tiff, TIFFTAG_LINEARIZATIONTABLE, TABLE_LENGTH, table);
    }
}

void write_dng(const char *path, const test_dng *dng, const uint16_t *counts) {
    TIFF *tiff = TIFFOpen(path, dng->big_endian ? "wb" : "wl");
    assert_non_null(tiff);
    set_camera(tiff, dng);
    if (dng->thumbnail_first) write_thumbnail(tiff);
    set_sensor(tiff, dng);
    // As cameras have it, the directory comes first, so that a file cut short still has a whole header.
    if (!dng->thumbnail_first)
        assert_true(TIFFDeferStrileArrayWriting(tiff) && TIFFWriteCheck(tiff, 0, "DNG") &&
                    TIFFWriteDirectory(tiff) && TIFFSetDirectory(tiff, 0) &&
                    TIFFForceStrileArrayWriting(tiff));
    size_t bytes = sizeof *counts * (size_t)(dng->width * dng->height * samples_of(dng));
    void *copy = test_malloc(bytes); // libtiff swaps bytes in place
    assert_true(TIFFWriteEncodedStrip(tiff, 0, memcpy(copy, counts, bytes), (tmsize_t)bytes) > 0);
    test_free(copy);
    TIFFClose(tiff);
}

void write_dng_of(const char *path, const test_dng *dng, const lk_image *scene, float range) {
    int samples = samples_of(dng);
    uint16_t *counts = test_malloc(sizeof *counts * lk_image_area(scene) * (size_t)samples), *at = counts;
    for (int y = 0; y < dng->height; y++)
        for (int x = 0; x < dng->width; x++)
            for (int sample = 0; sample < samples; sample++) {
                int colour = dng->pattern ? dng_colour(dng, x, y) : sample;
                float black =
                    dng->black[dng->pattern ? (y + dng->margin) % 2 * 2 + (x + dng->margin) % 2 : sample];
                float count =
                    lk_clamp(black + range * lk_image_row(scene, colour, y)[x], 0, (float)dng->white);
                *at++ = (uint16_t)lrintf(dng->doubling_table ? count / 2 : count);
            }
    write_dng(path, dng, counts);
    test_free(counts);
}
