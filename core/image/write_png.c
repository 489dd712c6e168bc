#include "core/image/write.h"

#include "core/file.h"
#include "core/image/srgb.h"
#include "core/memory.h"

#include <assert.h>
#include <png.h>
#include <stdbool.h>
#include <stdint.h>

// Fine enough that a step is under a quarter of a code even where the curve is steepest.
enum { CURVE_STEPS = 16384 };

static void encode_srgb(uint8_t *out, const lk_image *image) {
    uint8_t curve[CURVE_STEPS + 1];
    for (int i = 0; i <= CURVE_STEPS; i++)
        curve[i] = (uint8_t)lrintf(255 * lk_srgb_from_linear((float)i / CURVE_STEPS));
    size_t area = lk_image_area(image), channels = (size_t)image->channels;
    for (size_t c = 0; c < channels; c++) {
        const float *plane = lk_image_plane(image, (int)c);
        for (size_t i = 0; i < area; i++)
            out[i * channels + c] = curve[lrintf(lk_clamp(plane[i], 0, 1) * CURVE_STEPS)];
    }
}

lk_status lk_image_write_png(const char *path, const lk_image *image, lk_error *err) {
    assert(image->channels == 1 || image->channels == 3);
    uint8_t *codes;
    FILE *file;
    lk_status status;
    LK_TRY(LK_ALLOCATE(codes, lk_image_area(image) * (size_t)image->channels, err));
    encode_srgb(codes, image);
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)image->width,
                     .height = (png_uint_32)image->height,
                     .format = image->channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB,
                     .flags = PNG_IMAGE_FLAG_FAST};
    LK_TRY(lk_file_create(&file, path, err));
    bool encoded = png_image_write_to_stdio(&png, file, 0, codes, 0, NULL);
    LK_TRY(lk_file_finish(file, path, err));
    if (!encoded) status = lk_fail(err, LK_IO_FAILED, "%s: cannot be written: %s", path, png.message);
done:
    free(codes);
    return status;
}
