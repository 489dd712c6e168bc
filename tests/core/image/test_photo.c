// PNG, TIFF, JPEG and EXR files in the layouts that other programs write, and files that are not sound.
#include "core/image/exr_setup.h"
#include "tests/support/dng.h"
#include "tests/support/pictures.h"

#include <fcntl.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <tiffio.h>
#include <turbojpeg.h>
#include <unistd.h>

enum { WIDTH = 37, HEIGHT = 23, TILE = 16 };

static const lk_photo_options as_linear = {.linear = true};

// What every file here holds, in 255ths. One pixel's first sample is at the maximum.
static int code_at(int x, int y, int sample) {
    return x == 5 && y == 3 && !sample ? 255 : 3 * x + 2 * y + 30 * sample;
}

static void check_codes(const char *path, int channels, bool clips) {
    lk_photo photo = read_photo(path, &as_linear);
    assert_true(photo.width == WIDTH && photo.height == HEIGHT && photo.channels == channels);
    static lk_tile tile;
    for (int y = 0; y < HEIGHT; y++) {
        lk_photo_linearize(&tile, &photo, (lk_rect){1, y, WIDTH - 1, 1});
        for (int x = 1; x < WIDTH; x++) {
            for (int c = 0; c < 3; c++)
                assert_near(tile.rgb[c][0][x - 1] * 255, code_at(x, y, c % channels), 1e-4);
            assert_near(tile.clipped[0][x - 1], clips && code_at(x, y, 0) == 255, 0);
        }
    }
    lk_photo_free(&photo);
}

static void put_sample(void *out, int index, int bits, int code) {
    if (bits == 8) ((uint8_t *)out)[index] = (uint8_t)code;
    if (bits == 16) ((uint16_t *)out)[index] = (uint16_t)(code * 257);
    if (bits == 32) ((float *)out)[index] = (float)code / 255;
}

typedef struct {
    int bits, samples, compression;
    bool tiled, planar, inverted;
    const char *mode;
} tiff_kind;

static void write_tiff_piece(TIFF *tiff, const tiff_kind *kind, int left, int top, int plane) {
    float piece[WIDTH * TILE * 4];
    int width = kind->tiled ? TILE : WIDTH, height = kind->tiled ? TILE : lk_min_int(TILE, HEIGHT - top);
    int samples = kind->planar ? 1 : kind->samples, count = width * height * samples;
    for (int i = 0; i < count; i++) {
        int code = code_at(left + i / samples % width, top + i / samples / width, plane + i % samples);
        put_sample(piece, i, kind->bits, kind->inverted ? 255 - code : code);
    }
    uint32_t x = (uint32_t)left, y = (uint32_t)top;
    tmsize_t bytes = count * kind->bits / 8;
    assert_true(
        0 < (kind->tiled
                 ? TIFFWriteEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, (uint16_t)plane), piece, bytes)
                 : TIFFWriteEncodedStrip(tiff, TIFFComputeStrip(tiff, y, (uint16_t)plane), piece, bytes)));
}

static void write_tiff(const char *path, tiff_kind kind) {
    TIFF *tiff = TIFFOpen(path, kind.mode);
    assert_non_null(tiff);
    int grey = kind.inverted ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK;
    const int fields[][2] = {
        {TIFFTAG_IMAGEWIDTH, WIDTH},
        {TIFFTAG_IMAGELENGTH, HEIGHT},
        {TIFFTAG_BITSPERSAMPLE, kind.bits},
        {TIFFTAG_SAMPLESPERPIXEL, kind.samples},
        {TIFFTAG_SAMPLEFORMAT, kind.bits == 32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT},
        {TIFFTAG_COMPRESSION, kind.compression},
        {TIFFTAG_ORIENTATION, ORIENTATION_BOTRIGHT},
        {TIFFTAG_PHOTOMETRIC, kind.samples < 3 ? grey : PHOTOMETRIC_RGB},
        {TIFFTAG_PLANARCONFIG, kind.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG},
        {kind.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, TILE}};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        TIFFSetField(tiff, (uint32_t)fields[i][0], fields[i][1]);
    if (kind.tiled) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, TILE);
    TIFFSetField(tiff, TIFFTAG_MAKE,
                 "Canon"); // a developed photograph keeps its camera's name, and is not raw
    for (int plane = 0; plane < (kind.planar ? kind.samples : 1); plane++)
        for (int top = 0; top < HEIGHT; top += TILE)
            for (int left = 0; left < WIDTH; left += kind.tiled ? TILE : WIDTH)
                write_tiff_piece(tiff, &kind, left, top, plane);
    TIFFClose(tiff);
}

static void tiffs_of_every_layout_read_alike(void **state) {
    (void)state;
    static const int compressions[] = {COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE};
    static const char *const modes[] = {"wl", "wb", "w8"};
    test_path path = scratch_path("scan é.TIF");
    test_random random = {2};
    for (int bits = 8; bits <= 32; bits *= 2)
        for (int samples = 1; samples <= 4; samples++)
            for (int layout = 0; layout < 4; layout++) {
                write_tiff(path.text,
                           (tiff_kind){bits, samples, compressions[random_below(&random, 3)], layout & 1,
                                       layout & 2, false, modes[random_below(&random, 3)]});
                check_codes(path.text, samples < 3 ? 1 : 3, bits < 32);
            }
    tiff_kind inverted = {8, 1, COMPRESSION_PACKBITS, .inverted = true, .mode = "w"};
    write_tiff(path.text, inverted);
    check_codes(path.text, 1, true);
    inverted.bits = 16;
    write_tiff(path.text, inverted);
    assert_photo_refused(path.text, "unsupported TIFF");
}

static void write_png(const char *path, png_uint_32 format) {
    uint16_t pixels[WIDTH * HEIGHT * 4];
    uint8_t palette[256][3];
    int samples = (int)PNG_IMAGE_PIXEL_CHANNELS(format),
        bits = 8 * (int)PNG_IMAGE_PIXEL_COMPONENT_SIZE(format);
    for (int i = 0; i < WIDTH * HEIGHT * samples; i++)
        put_sample(pixels, i, bits, code_at(i / samples % WIDTH, i / samples / WIDTH, i % samples));
    for (int i = 0; i < 256 * 3; i++) // the index is the red code, and the clipped pixel's has its own colour
        palette[i / 3][i % 3] = (uint8_t)(i / 3 == 255 ? code_at(5, 3, i % 3) : i / 3 + 30 * (i % 3));
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = WIDTH,
                     .height = HEIGHT,
                     .format = format,
                     .colormap_entries = 256};
    assert_true(png_image_write_to_file(&png, path, 0, pixels, 0, palette));
}

static void pngs_of_every_layout_read_alike(void **state) {
    (void)state;
    const png_uint_32 formats[] = {PNG_FORMAT_GRAY,        PNG_FORMAT_GA,       PNG_FORMAT_RGB,
                                   PNG_FORMAT_RGBA,        PNG_FORMAT_LINEAR_Y, PNG_FORMAT_LINEAR_RGB,
                                   PNG_FORMAT_RGB_COLORMAP};
    test_path path = scratch_path("misnamed.jpg");
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        write_png(path.text, formats[i]);
        check_codes(path.text, formats[i] & PNG_FORMAT_FLAG_COLOR ? 3 : 1, true);
    }
    lk_image image = read_image(path.text, NULL);
    assert_near(lk_image_row(&image, 0, 19)[30], 0.21586, 1e-5); // sRGB's code 128
    lk_image_free(&image);
}

// Uncompressed floats, with the channels' names in order. Any other compression or width is only claimed.
static void write_exr(const char *path, const char *const *names, int count, exr_compression_t compression,
                      int width) {
    exr_context_initializer_t setup = lk_exr_quiet_setup();
    exr_context_t exr;
    int part;
    assert_false(exr_start_write(&exr, path, EXR_WRITE_FILE_DIRECTLY, &setup));
    assert_false(exr_add_part(exr, NULL, EXR_STORAGE_SCANLINE, &part));
    assert_false(exr_initialize_required_attr_simple(exr, part, width, HEIGHT, compression));
    for (int c = 0; c < count; c++)
        assert_false(exr_add_channel(exr, part, names[c], EXR_PIXEL_FLOAT, 0, 1, 1));
    assert_false(exr_write_header(exr));
    int rows;
    assert_false(exr_get_scanlines_per_chunk(exr, part, &rows));
    for (int y = 0; y < HEIGHT; y += rows) {
        float row[4 * WIDTH];
        for (int i = 0; i < count * WIDTH; i++)
            put_sample(row, i, 32, code_at(i % WIDTH, y, count - 1 - i / WIDTH));
        if (y == 7) row[(size_t)(count - 1) * WIDTH] = NAN;
        assert_false(exr_write_scanline_chunk(exr, part, y, row, sizeof *row * WIDTH * (size_t)count));
    }
    assert_false(exr_finish(&exr));
}

static void exr_channels_are_found_by_name(void **state) {
    (void)state;
    test_path path = scratch_path("render.exr");
    write_exr(path.text, (const char *[]){"main.A", "main.B", "main.G", "main.R"}, 4, EXR_COMPRESSION_NONE,
              WIDTH);
    check_codes(path.text, 3, false);
    write_exr(path.text, (const char *[]){"A", "Y"}, 2, EXR_COMPRESSION_NONE, WIDTH);
    check_codes(path.text, 1, false);

    lk_photo photo = read_photo(path.text, NULL);
    static lk_tile tile;
    lk_photo_linearize(&tile, &photo, (lk_rect){0, 7, 1, 1});
    assert_true(tile.rgb[0][0][0] == 0 && tile.clipped[0][0] == 1); // the NaN
    lk_photo_free(&photo);

    write_exr(path.text, (const char *[]){"U", "V"}, 2, EXR_COMPRESSION_NONE, WIDTH);
    assert_photo_refused(path.text, "neither R, G and B");
    write_exr(path.text, (const char *[]){"Y"}, 1, EXR_COMPRESSION_DWAA, WIDTH);
    assert_photo_refused(path.text, "DWA");
    write_exr(path.text, (const char *[]){"Y"}, 1, EXR_COMPRESSION_B44, WIDTH);
    assert_photo_refused(path.text, "B44");
}

// With an EXIF block that gives orientation 6.
static void write_jpeg(const char *path, int claimed_side) {
    static const char exif[] = "\xff\xd8\xff\xe1\0\x22"
                               "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\0\0\0";
    uint8_t pixels[WIDTH * HEIGHT], file[8192], *body = file + sizeof exif - 2;
    for (int i = 0; i < WIDTH * HEIGHT; i++) pixels[i] = (uint8_t)code_at(i % WIDTH, i / WIDTH, 1);
    unsigned long size = sizeof file - sizeof exif;
    tjhandle encoder = tjInitCompress();
    assert_false(tjCompress2(encoder, pixels, WIDTH, 0, HEIGHT, TJPF_GRAY, &body, &size, TJSAMP_GRAY, 100,
                             TJFLAG_NOREALLOC));
    tjDestroy(encoder);
    memcpy(file, exif, sizeof exif);
    uint8_t *frame = memmem(body, size, "\xff\xc0", 2);
    if (claimed_side)
        frame[5] = frame[7] = (uint8_t)(claimed_side >> 8), frame[6] = frame[8] = (uint8_t)claimed_side;
    write_bytes(path, file, size + sizeof exif - 2);
}

static void a_jpeg_is_srgb_and_keeps_its_stored_orientation(void **state) {
    (void)state;
    test_path path = scratch_path("turned.jpg");
    write_jpeg(path.text, 0);
    lk_photo photo = read_photo(path.text, &as_linear);
    assert_true(photo.orientation == 6 && photo.width == WIDTH && photo.channels == 1);
    static lk_tile tile;
    lk_photo_linearize(&tile, &photo, (lk_rect){20, 19, 1, 1});
    assert_near(tile.rgb[2][0][0], 0.21586, 0.004); // code 128, give or take one
    lk_photo_free(&photo);
}

static void what_is_no_photograph_is_refused(void **state) {
    (void)state;
    test_path path = scratch_path("odd");
    assert_photo_refused(path.text, "No such file");
    assert_int_equal(mkfifo(path.text, 0600), 0);
    assert_photo_refused(path.text, "not a regular file");
    assert_int_equal(unlink(path.text), 0);
    write_text(path.text, "");
    assert_photo_refused(path.text, "empty");
    write_text(path.text, "A raw file from a camera that is newer than the library.");
    assert_photo_refused(path.text, "convert it to DNG");
}

static void huge_headers_are_refused(void **state) {
    (void)state;
    test_path path = scratch_path("huge");
    write_jpeg(path.text, 30000);
    assert_photo_refused(path.text, "30000x30000 pixels; the limits");
    write_exr(path.text, (const char *[]){"Y"}, 1, EXR_COMPRESSION_NONE, 40000);
    assert_photo_refused(path.text, "40000x23 pixels; the limits");
}

enum { SEED_COUNT = 6 };

static test_path write_seed(int which) {
    test_path path = scratch_path("seed");
    static const uint16_t counts[24 * 24];
    const test_dng dng = {24, 24, "RGGB", .white = 4095, .thumbnail_first = which == 5};
    if (which == 0) write_png(path.text, PNG_FORMAT_RGB);
    if (which == 1) write_jpeg(path.text, 0);
    if (which == 2) write_tiff(path.text, (tiff_kind){8, 1, COMPRESSION_LZW, .tiled = true, .mode = "w"});
    if (which == 3) write_exr(path.text, (const char *[]){"Y"}, 1, EXR_COMPRESSION_NONE, WIDTH);
    if (which >= 4) write_dng(path.text, &dng, counts);
    return path;
}

static void cut_off_files_are_refused(void **state) {
    (void)state;
    for (int which = 0; which < SEED_COUNT - 1; which++) assert_cut_copies_refused(write_seed(which).text);
}

// Gives whether the file was read. Runs while standard error is diverted, so it asserts nothing.
static bool read_or_refuse(const char *path, int *faults) {
    lk_photo photo;
    lk_error err = {""};
    if (lk_photo_read(&photo, path, NULL, &err)) return *faults += !strstr(err.message, path), false;
    static lk_tile tile;
    lk_rect rect = lk_tile_rect(photo.width - 1, photo.height - 1, photo.width, photo.height);
    lk_photo_linearize(&tile, &photo, rect);
    *faults += !isfinite(tile.rgb[0][0][0] + tile.rgb[1][0][0] + tile.rgb[2][0][0]);
    lk_photo_free(&photo);
    return true;
}

static void damaged_files_are_read_or_refused_in_silence(void **state) {
    (void)state;
    test_path path = scratch_path("damaged"), log = scratch_path("stderr");
    test_random random = {11};
    for (int which = 0; which < SEED_COUNT; which++) {
        size_t size;
        char *seed = read_bytes(write_seed(which).text, &size), *bytes = malloc(size);
        int usual = dup(STDERR_FILENO), diverted = creat(log.text, 0600), faults = 0, refused = 0;
        dup2(diverted, STDERR_FILENO);
        for (int round = 0; round < 150; round++) {
            write_bytes(path.text, bytes, mutate_bytes(memcpy(bytes, seed, size), size, size, &random));
            refused += !read_or_refuse(path.text, &faults);
        }
        dup2(usual, STDERR_FILENO);
        close(usual), close(diverted), free(bytes), free(seed);
        char *printed = read_bytes(log.text, NULL);
        assert_string_equal(printed, "");
        free(printed);
        assert_int_equal(faults, 0);
        assert_true(refused > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiffs_of_every_layout_read_alike),
        cmocka_unit_test(pngs_of_every_layout_read_alike),
        cmocka_unit_test(exr_channels_are_found_by_name),
        cmocka_unit_test(a_jpeg_is_srgb_and_keeps_its_stored_orientation),
        cmocka_unit_test(what_is_no_photograph_is_refused),
        cmocka_unit_test(huge_headers_are_refused),
        cmocka_unit_test(cut_off_files_are_refused),
        cmocka_unit_test(damaged_files_are_read_or_refused_in_silence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
