#include "core/image/write.h"

#include "core/file.h"
#include "core/image/srgb.h"
#include "core/memory.h"

#include <assert.h>
#include <png.h>
#include <stdbool.h>
#include <stdint.h>
#include <zlib.h>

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

static void on_write_error(png_structp png, const char *message) {
    (void)message;
    png_longjmp(png, 1);
}

static void write_rows(png_structp png, png_infop info, const lk_codes *codes) {
    const int type = codes->channels == 1   ? PNG_COLOR_TYPE_GRAY
                     : codes->channels == 3 ? PNG_COLOR_TYPE_RGB
                                            : PNG_COLOR_TYPE_RGB_ALPHA;
    png_set_IHDR(png, info, (png_uint_32)codes->width, (png_uint_32)codes->height, codes->bits, type,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (!codes->data) png_set_sRGB_gAMA_and_cHRM(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    const png_text text = {
        .compression = PNG_TEXT_COMPRESSION_NONE, .key = "Comment", .text = (char *)codes->comment};
    if (codes->comment) png_set_text(png, info, &text, 1);
    // Searching a photograph for repeats takes long and finds few.
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    const size_t row_bytes = png_get_rowbytes(png, info);
    for (int y = 0; y < codes->height; y++) png_write_row(png, codes->bytes + (size_t)y * row_bytes);
    png_write_end(png, NULL);
}

// libpng reports a failure by jumping back here.
static bool write_guarded(png_structp png, png_infop info, FILE *file, const lk_codes *codes) {
    if (setjmp(png_jmpbuf(png))) return false;
    png_init_io(png, file);
    write_rows(png, info, codes);
    return true;
}

lk_status lk_codes_write_png(const char *path, const lk_codes *codes, lk_error *err) {
    FILE *file;
    lk_status status = lk_file_create(&file, path, err);
    if (status) return status;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_write_error, NULL);
    png_infop info = png_create_info_struct(png);
    const bool encoded = info && write_guarded(png, info, file, codes);
    png_destroy_write_struct(&png, &info);
    status = lk_file_finish(file, path, err);
    return status || encoded ? status : lk_fail(err, LK_NO_MEMORY, "%s: out of memory", path);
}

lk_status lk_image_write_png(const char *path, const lk_image *image, lk_error *err) {
    assert(image->channels == 1 || image->channels == 3);
    lk_codes codes = {.width = image->width, .height = image->height, .channels = image->channels, .bits = 8};
    lk_status status;
    LK_TRY(LK_ALLOCATE(codes.bytes, lk_image_area(image) * (size_t)image->channels, err));
    encode_srgb(codes.bytes, image);
    status = lk_codes_write_png(path, &codes, err);
done:
    free(codes.bytes);
    return status;
}
