// A TIFF's first picture, through libtiff.
#include "core/image/codec.h"
#include "core/memory.h"

#include <stdio.h>
#include <string.h>
#include <tiffio.h>

enum { MAX_SAMPLES = 8 };

typedef struct {
    const lk_photo_file *file;
    uint64_t position;
    char cause[1024]; // libtiff's last complaint; the size is the one that TIFFRGBAImageOK writes
} tiff_source;

typedef struct {
    uint32_t width, height;
    uint16_t bits, samples, format, photometric, planar;
} tiff_layout;

static tmsize_t on_read(thandle_t handle, void *out, tmsize_t count) {
    tiff_source *source = handle;
    size_t got = lk_photo_file_copy(out, source->file, source->position, (size_t)count);
    source->position += got;
    return (tmsize_t)got;
}

static toff_t on_size(thandle_t handle) { return ((tiff_source *)handle)->file->size; }

static toff_t on_seek(thandle_t handle, toff_t offset, int whence) {
    tiff_source *source = handle;
    source->position = offset + (whence == SEEK_CUR   ? source->position
                                 : whence == SEEK_END ? on_size(handle)
                                                      : 0);
    return source->position;
}

static int on_close(thandle_t handle) { return (void)handle, 0; }

// Giving 1 keeps a message from libtiff's own handler, which prints it.
__attribute__((format(printf, 4, 0))) static int on_message(TIFF *tiff, void *handle, const char *module,
                                                            const char *format, va_list arguments) {
    (void)tiff, (void)module;
    tiff_source *source = handle;
    if (source) (void)vsnprintf(source->cause, sizeof source->cause, format, arguments);
    return 1;
}

static lk_status refuse(const tiff_source *source, lk_error *err) {
    return lk_fail(err, LK_BAD_INPUT, "%s: damaged, cut-off or unsupported TIFF: %s", source->file->path,
                   source->cause);
}

// Palettes, YCbCr, inverted grey and samples of under 8 bits, which libtiff turns into 8-bit RGB.
static lk_status read_converted(lk_photo *photo, TIFF *tiff, const tiff_layout *layout, tiff_source *source,
                                lk_error *err) {
    if (!TIFFRGBAImageOK(tiff, source->cause)) return refuse(source, err);
    lk_status status =
        lk_store_create(photo, LK_STORE_UINT8, layout->width, layout->height, 4, source->file->path, err);
    if (status) return status;
    uint16_t as_stored; // asking for the file's own orientation turns nothing
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &as_stored);
    uint32_t *pixels = photo->store->samples;
    if (!TIFFReadRGBAImageOriented(tiff, layout->width, layout->height, pixels, as_stored, 1))
        return refuse(source, err);
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        TIFFSwabArrayOfLong(pixels, (tmsize_t)layout->width * layout->height);
    if (layout->photometric <= PHOTOMETRIC_MINISBLACK) photo->channels = 1;
    if (photo->facts.alpha) photo->facts.alpha = LK_ALPHA_PREMULTIPLIED, photo->store->alpha_sample = 3;
    return LK_OK;
}

// Reads one plane, or all samples where they are interleaved. A strip is a tile as wide as the picture.
static bool read_plane(lk_photo *photo, TIFF *tiff, uint16_t plane, uint8_t *piece, lk_rect size) {
    const lk_photo_store *store = photo->store;
    size_t sample_bytes = lk_store_sample_bytes(store), pixel_bytes = store->pixel_stride * sample_bytes;
    size_t piece_row_bytes = (size_t)size.width * pixel_bytes;
    tmsize_t room = (tmsize_t)(piece_row_bytes * (size_t)size.height);
    uint8_t *origin = (uint8_t *)store->samples + plane * store->channel_stride * sample_bytes;
    for (int top = 0; top < photo->height; top += size.height)
        for (int left = 0; left < photo->width; left += size.width) {
            uint32_t x = (uint32_t)left, y = (uint32_t)top;
            tmsize_t got = TIFFIsTiled(tiff)
                               ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, plane), piece, room)
                               : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, plane), piece, room);
            size_t rows = (size_t)lk_min_int(size.height, photo->height - top);
            size_t columns = (size_t)lk_min_int(size.width, photo->width - left);
            if (got < (tmsize_t)(rows * piece_row_bytes)) return false;
            for (size_t row = 0; row < rows; row++)
                memcpy(origin + ((y + row) * (size_t)photo->width + x) * pixel_bytes,
                       piece + row * piece_row_bytes, columns * pixel_bytes);
        }
    return true;
}

// The size of a strip or tile.
static lk_status find_piece_size(lk_rect *out, TIFF *tiff, const tiff_layout *layout, const char *path,
                                 lk_error *err) {
    uint32_t width = layout->width, height = layout->height;
    if (TIFFIsTiled(tiff)) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &height);
    } else {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &height);
        if (height > layout->height) height = layout->height;
    }
    *out = (lk_rect){0, 0, (int)width, (int)height};
    return lk_store_check_size(path, width, height, err);
}

static lk_status read_as_stored(lk_photo *photo, TIFF *tiff, const tiff_layout *layout, lk_rect piece_size,
                                const tiff_source *source, lk_error *err) {
    lk_photo_store *store = photo->store;
    lk_store_kind kind = layout->bits == 8    ? LK_STORE_UINT8
                         : layout->bits == 16 ? LK_STORE_UINT16
                                              : LK_STORE_FLOAT;
    uint8_t *piece = NULL;
    lk_status status;
    LK_TRY(lk_store_create(photo, kind, layout->width, layout->height, layout->samples, source->file->path,
                           err));
    if (layout->photometric != PHOTOMETRIC_RGB) photo->channels = 1;
    bool planar = layout->planar == PLANARCONFIG_SEPARATE;
    if (planar) lk_store_make_planar(photo);
    if (layout->samples <= photo->channels) photo->facts.alpha = LK_ALPHA_NONE;
    store->alpha_sample = photo->channels;
    int planes = planar ? photo->channels + (photo->facts.alpha != LK_ALPHA_NONE) : 1;
    size_t piece_samples = (size_t)piece_size.width * (size_t)piece_size.height * store->pixel_stride;
    LK_TRY(LK_ALLOCATE(piece, piece_samples * lk_store_sample_bytes(store), err));
    for (int plane = 0; !status && plane < planes; plane++)
        if (!read_plane(photo, tiff, (uint16_t)plane, piece, piece_size)) status = refuse(source, err);
done:
    free(piece);
    return status;
}

// An extra sample of no stated meaning is a saved selection, not transparency.
static lk_alpha_kind find_alpha(TIFF *tiff) {
    uint16_t count, *kinds;
    if (!TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds) || !count) return LK_ALPHA_NONE;
    if (kinds[0] == EXTRASAMPLE_ASSOCALPHA) return LK_ALPHA_PREMULTIPLIED;
    return kinds[0] == EXTRASAMPLE_UNASSALPHA ? LK_ALPHA_STRAIGHT : LK_ALPHA_NONE;
}

static lk_status read_picture(lk_photo *photo, TIFF *tiff, tiff_source *source, lk_error *err) {
    tiff_layout layout = {.photometric = PHOTOMETRIC_MINISBLACK};
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &layout.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &layout.height);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &layout.photometric);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &layout.bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &layout.samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &layout.format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &layout.planar);
    const char *path = source->file->path;
    lk_rect piece_size;
    lk_status status = lk_store_check_size(path, layout.width, layout.height, err);
    if (!status) status = find_piece_size(&piece_size, tiff, &layout, path, err);
    if (status) return status;

    bool whole = layout.format == SAMPLEFORMAT_UINT, real = layout.format == SAMPLEFORMAT_IEEEFP;
    bool plain_numbers = (whole && (layout.bits == 8 || layout.bits == 16)) || (real && layout.bits == 32);
    bool plain_colours = layout.photometric == PHOTOMETRIC_MINISBLACK ||
                         (layout.photometric == PHOTOMETRIC_RGB && layout.samples >= 3);
    photo->facts.bits = layout.bits;
    if (source->file->options.alpha) photo->facts.alpha = find_alpha(tiff);
    photo->facts.srgb = whole && !source->file->options.linear;
    if (layout.samples <= MAX_SAMPLES && plain_numbers && plain_colours)
        return read_as_stored(photo, tiff, &layout, piece_size, source, err);
    if (layout.samples <= MAX_SAMPLES && whole && layout.bits <= 8)
        return read_converted(photo, tiff, &layout, source, err);
    return lk_fail(err, LK_BAD_INPUT,
                   "%s: unsupported TIFF (%d samples of %d bits, sample format %d, colour model %d); save it "
                   "as grey or RGB, in 8- or 16-bit integers or 32-bit floats",
                   path, layout.samples, layout.bits, layout.format, layout.photometric);
}

lk_status lk_codec_read_tiff(lk_photo *photo, const lk_photo_file *file, lk_error *err) {
    photo->facts.format = "TIFF";
    tiff_source source = {.file = file, .cause = "it holds too little data"};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) return lk_fail(err, LK_NO_MEMORY, "%s: out of memory", file->path);
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_message, &source);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_message, NULL);
    // It insists on a function to write with, which mode "r" never calls.
    TIFF *tiff = TIFFClientOpenExt("TIFF", "rm", &source, on_read, on_read, on_seek, on_close, on_size, NULL,
                                   NULL, options);
    TIFFOpenOptionsFree(options);
    if (!tiff) return refuse(&source, err);
    lk_status status = read_picture(photo, tiff, &source, err);
    TIFFClose(tiff);
    return status;
}
