// Scanline EXR through OpenEXRCore.
#include "core/image/write.h"

#include "core/memory.h"

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <math.h>
#include <openexr.h>
#include <stdint.h>
#include <string.h>

LK_INLINE uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// Rounds to nearest, ties to even.
LK_KERNEL static void halves_from_floats(uint16_t *restrict out, const float *restrict values, int count) {
#pragma omp simd
    for (int i = 0; i < count; i++) {
        float size = lk_min(lk_max(fabsf(values[i]), 0), 65504); // NaN becomes 0
        uint32_t bits = bits_of(size), sign = size > 0 ? bits_of(values[i]) >> 16 & 0x8000 : 0;
        // The exponent's bias falls from 127 to 15, and 13 bits are rounded away.
        uint32_t normal = (bits - (112u << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
        // Beside 0.5 a float's last place is 2^-24, as is that of the smallest halves.
        uint32_t tiny = bits_of(size + 0.5f) - bits_of(0.5f);
        out[i] = htole16((uint16_t)(sign | (size < 0x1p-14f ? tiny : normal)));
    }
}

static void ignore_message(exr_const_context_t exr, exr_result_t code, const char *message) {
    (void)exr, (void)code, (void)message;
}

static exr_result_t write_header(exr_context_t exr, const lk_image *image) {
    static const char *const colours[] = {"R", "G", "B"};
    int part;
    exr_result_t result = exr_add_part(exr, NULL, EXR_STORAGE_SCANLINE, &part);
    if (!result)
        result = exr_initialize_required_attr_simple(exr, part, image->width, image->height,
                                                     EXR_COMPRESSION_NONE);
    for (int c = 0; !result && c < image->channels; c++)
        result = exr_add_channel(exr, part, image->channels == 1 ? "Y" : colours[c], EXR_PIXEL_HALF,
                                 EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    return result ? result : exr_write_header(exr);
}

static exr_result_t write_rows(exr_context_t exr, const lk_image *image, uint16_t *row) {
    size_t width = (size_t)image->width;
    exr_result_t result = EXR_ERR_SUCCESS;
    for (int y = 0; !result && y < image->height; y++) {
        // Channels are stored in the order of their names: B, G, R.
        for (int c = 0; c < image->channels; c++)
            halves_from_floats(row + (size_t)c * width, lk_image_row(image, image->channels - 1 - c, y),
                               image->width);
        result = exr_write_scanline_chunk(exr, 0, y, row, width * (size_t)image->channels * sizeof *row);
    }
    return result;
}

lk_status lk_image_write_exr(const char *path, const lk_image *image, const lk_job *job, lk_error *err) {
    assert(image->channels == 1 || image->channels == 3);
    (void)job;
    uint16_t *row;
    lk_status status = LK_ALLOCATE(row, image->width * image->channels, err);
    if (status) return status;
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = ignore_message;
    exr_context_t exr = NULL;
    exr_result_t result = exr_start_write(&exr, path, EXR_WRITE_FILE_DIRECTLY, &setup);
    if (!result) result = write_header(exr, image);
    if (!result) result = write_rows(exr, image, row);
    if (result) status = lk_fail(err, LK_IO_FAILED, "%s: cannot write: %s", path, strerror(errno));
    exr_finish(&exr);
    free(row);
    return status;
}
