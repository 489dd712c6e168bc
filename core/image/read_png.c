// PNG through libpng. Samples are taken as stored: gamma and profile chunks are ignored.
#include "core/image/codec.h"

#include <png.h>

typedef struct {
    const lk_photo_file *file;
    size_t position;
    lk_error *err;
} png_source;

static void on_error(png_structp png, const char *message) {
    png_source *source = png_get_error_ptr(png);
    lk_error_set(source->err, "%s: damaged PNG: %s", source->file->path, message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message) { (void)png, (void)message; }

static void on_read(png_structp png, png_bytep out, size_t count) {
    png_source *source = png_get_io_ptr(png);
    if (lk_photo_file_copy(out, source->file, source->position, count) < count)
        png_error(png, "the file is cut off");
    source->position += count;
}

static lk_status read_pixels(lk_photo *photo, png_structp png, png_infop info, const lk_photo_file *file,
                             lk_error *err) {
    const char *path = file->path;
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); // ours are lower, and say more
    png_read_info(png, info);
    int64_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    lk_status status = lk_store_check_size(path, width, height, err);
    if (status) return status;
    photo->facts.bits = png_get_bit_depth(png, info);
    png_set_expand(png);
    if (!file->options.alpha) png_set_strip_alpha(png);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    lk_store_kind kind = photo->facts.bits == 16 ? LK_STORE_UINT16 : LK_STORE_UINT8;
    status = lk_store_create(photo, kind, width, height, png_get_channels(png, info), path, err);
    if (status) return status;
    if (png_get_channels(png, info) > photo->channels)
        photo->facts.alpha = LK_ALPHA_STRAIGHT, photo->store->alpha_sample = photo->channels;
    size_t row_bytes = png_get_rowbytes(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < photo->height; y++)
            png_read_row(png, (png_bytep)photo->store->samples + (size_t)y * row_bytes, NULL);
    png_read_end(png, NULL);
    return LK_OK;
}

// libpng reports a failure by jumping back here.
static lk_status read_guarded(lk_photo *photo, png_structp png, png_infop info, png_source *source) {
    if (setjmp(png_jmpbuf(png))) return LK_BAD_INPUT;
    png_set_read_fn(png, source, on_read);
    return read_pixels(photo, png, info, source->file, source->err);
}

lk_status lk_codec_read_png(lk_photo *photo, const lk_photo_file *file, lk_error *err) {
    photo->facts.format = "PNG";
    photo->facts.srgb = !file->options.linear;
    png_source source = {file, 0, err};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &source, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    lk_status status = info ? read_guarded(photo, png, info, &source)
                            : lk_fail(err, LK_NO_MEMORY, "%s: out of memory", file->path);
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}
