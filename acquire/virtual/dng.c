#include "acquire/virtual/dng.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <tiffio.h>

enum { ILLUMINANT_D65 = 21 };

// From IEC 61966-2-1.
static const float srgb_from_xyz[3][3] = {
    {3.2406f, -1.5372f, -0.4986f}, {-0.9689f, 1.8758f, 0.0415f}, {0.0557f, -0.2040f, 1.0570f}};

static bool describe_pixels(TIFF *tiff, const lk_dng *dng) {
    return TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, 0) && TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, dng->width) &&
           TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, dng->height) &&
           TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, dng->height) &&
           TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 16) && TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1) &&
           TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
           TIFFSetField(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT) &&
           TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_CFA) &&
           TIFFSetField(tiff, TIFFTAG_CFAREPEATPATTERNDIM, (uint16_t[]){2, 2}) &&
           TIFFSetField(tiff, TIFFTAG_CFAPATTERN, 4, (uint8_t[]){0, 1, 1, 2});
}

static bool describe_camera(TIFF *tiff, const lk_dng *dng) {
    float camera_from_xyz[9] = {0}, neutral[3] = {0}, black = (float)dng->black;
    uint32_t white = (uint32_t)dng->white;
    for (int row = 0; row < 3; row++)
        for (int k = 0; k < 3; k++) {
            neutral[row] += dng->camera_from_srgb[row][k];
            for (int c = 0; c < 3; c++)
                camera_from_xyz[3 * row + c] += dng->camera_from_srgb[row][k] * srgb_from_xyz[k][c];
        }
    return TIFFSetField(tiff, TIFFTAG_DNGVERSION, (uint8_t[]){1, 4, 0, 0}) &&
           TIFFSetField(tiff, TIFFTAG_MAKE, "likeness") &&
           TIFFSetField(tiff, TIFFTAG_MODEL, "virtual camera") &&
           TIFFSetField(tiff, TIFFTAG_UNIQUECAMERAMODEL, "likeness virtual camera") &&
           TIFFSetField(tiff, TIFFTAG_BLACKLEVEL, 1, &black) &&
           TIFFSetField(tiff, TIFFTAG_WHITELEVEL, 1, &white) &&
           TIFFSetField(tiff, TIFFTAG_CALIBRATIONILLUMINANT1, ILLUMINANT_D65) &&
           TIFFSetField(tiff, TIFFTAG_COLORMATRIX1, 9, camera_from_xyz) &&
           TIFFSetField(tiff, TIFFTAG_ASSHOTNEUTRAL, 3, neutral);
}

// Keeps libtiff from printing. errno says more than it does about a full disk.
static int stay_silent(TIFF *tiff, void *context, const char *module, const char *format, va_list arguments) {
    (void)tiff, (void)context, (void)module, (void)format, (void)arguments;
    return 1;
}

lk_status lk_dng_write(const char *path, const lk_dng *dng, lk_error *err) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) return lk_fail(err, LK_NO_MEMORY, "%s: out of memory", path);
    TIFFOpenOptionsSetErrorHandlerExtR(options, stay_silent, NULL);
    TIFF *tiff = TIFFOpenExt(path, "w", options);
    tmsize_t bytes = (tmsize_t)dng->width * dng->height * (tmsize_t)sizeof *dng->codes;
    bool written = tiff && describe_pixels(tiff, dng) && describe_camera(tiff, dng) &&
                   TIFFWriteRawStrip(tiff, 0, dng->codes, bytes) == bytes && TIFFFlush(tiff);
    lk_status status =
        written ? LK_OK : lk_fail(err, LK_IO_FAILED, "%s: cannot write: %s", path, strerror(errno));
    if (tiff) TIFFClose(tiff);
    TIFFOpenOptionsFree(options);
    return status;
}
