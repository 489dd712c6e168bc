// Files from real cameras and other programs, against the figures that were published with them.
#include "core/image/srgb.h"
#include "tests/support/pictures.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    int width, height, channels, orientation;
    double mean[3]; // of the stored values; negative if none is published
} picture_sample;

static const picture_sample pictures[] = {
    {"jpeg/Portrait_1.jpg", 1200, 1800, 3, 1, {0.566, 0.611, 0.639}},
    {"jpeg/Portrait_2.jpg", 1200, 1800, 3, 2, {0.566, 0.611, 0.639}},
    {"jpeg/Portrait_3.jpg", 1200, 1800, 3, 3, {0.566, 0.611, 0.639}},
    {"jpeg/Portrait_4.jpg", 1200, 1800, 3, 4, {0.566, 0.611, 0.639}},
    {"jpeg/Portrait_5.jpg", 1800, 1200, 3, 5, {0.566, 0.611, 0.639}},
    {"jpeg/Portrait_6.jpg", 1800, 1200, 3, 6, {0.566, 0.611, 0.639}},
    {"jpeg/Portrait_7.jpg", 1800, 1200, 3, 7, {0.566, 0.611, 0.639}},
    {"jpeg/Portrait_8.jpg", 1800, 1200, 3, 8, {0.566, 0.611, 0.639}},
    {"jpeg/progressive.jpg", 1280, 960, 3, 1, {0.646, 0.526, 0.408}},
    {"jpeg/hopper_gray.jpg", 128, 128, 1, 1, {0.332}},
    {"png/basn0g16.png", 32, 32, 1, 1, {0.5641}},
    {"png/basn2c16.png", 32, 32, 3, 1, {0.5, 0.5, 0.1719}},
    {"png/ibasn2c16.png", 32, 32, 3, 1, {0.5, 0.5, 0.1719}},
    {"png/basn4a16.png", 32, 32, 1, 1, {-1}},
    {"png/basn6a16.png", 32, 32, 3, 1, {-1}},
    {"tiff/minisblack-1c-16b.tiff", 157, 151, 1, 1, {0.4719}},
    {"tiff/rgb-3c-16b.tiff", 157, 151, 3, 1, {0.5878, 0.4542, 0.2610}},
    {"exr/Carrots.exr", 600, 400, 3, 1, {0.1518, 0.1313, 0.0645}},
    {"exr/Rec709.exr", 610, 406, 3, 1, {0.3653, 0.2778, 0.1153}},
    {"exr/t08.exr", 400, 300, 3, 1, {0.0075, 0.0092, 0.7401}},
    {"exr/WideFloatRange.exr", 500, 500, 1, 1, {-1}},
    {"exr/Garden.exr", 874, 493, 1, 1, {0.3341}},
    {"exr/ColorCodedLevels.exr", 512, 512, 3, 1, {0.4946, 0.4946, 0.4946}},
};

// Of every seventh pixel where the curve must be undone, which is slow.
static double stored_mean(const lk_image *image, int channel, bool srgb) {
    if (!srgb) return plane_mean(image, channel);
    size_t area = lk_image_area(image), step = area > 100000 ? 7 : 1, count = 0;
    double sum = 0;
    for (size_t i = 0; i < area; i += step, count++)
        sum += lk_srgb_from_linear(lk_image_plane(image, channel)[i]);
    return sum / (double)count;
}

static void pictures_have_their_published_sizes_and_means(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof pictures / sizeof *pictures; i++) {
        const picture_sample *sample = &pictures[i];
        test_path path = shared_path("data/formats/%s", sample->name);
        lk_photo photo = read_photo(path.text, NULL);
        lk_image image;
        lk_error err;
        assert_ok(lk_photo_to_image(&image, &photo, &err), &err);
        assert_int_equal(image.width, sample->width);
        assert_int_equal(image.height, sample->height);
        assert_int_equal(image.channels, sample->channels);
        assert_int_equal(photo.orientation, sample->orientation);
        bool jpeg = strcmp(photo.facts.format, "JPEG") == 0; // published to three places, not four
        for (int c = 0; c < image.channels && sample->mean[0] >= 0; c++)
            assert_near(stored_mean(&image, c, photo.facts.srgb), sample->mean[c], jpeg ? 1e-3 : 1e-4);
        lk_image_free(&image), lk_photo_free(&photo);
        assert_cut_copies_refused(path.text);
    }
}

static void a_jpeg_tells_its_camera_and_exposure(void **state) {
    (void)state;
    lk_photo photo = read_photo(shared_path("data/formats/jpeg/progressive.jpg").text, NULL);
    assert_string_equal(photo.facts.camera, "Panasonic DMC-LC70");
    assert_near(photo.facts.iso, 50, 0);
    assert_near(photo.facts.shutter_s, 1 / 200., 1e-9);
    assert_near(photo.facts.f_number, 2.8, 1e-6);
    lk_photo_free(&photo);
}

typedef struct {
    const char *name, *camera, *pattern;
    int width, height;
    double black, linear_limit, balance[3], iso;
    // The published figures are stretched by `gain`, since dcraw_emu takes a file's brightest photosite for
    // white if it is near enough. The gain is their ratio to those of `dcraw_emu -c 0`, which does not.
    double mean[3], gain;
    const char *patches;
    int patch_side;
} raw_sample;

// clang-format off
static const raw_sample raws[] = {
    {"nikon-d2h-colorchecker.nef", "Nikon D2H", "GBRG", 2482, 1648, 0, 3827, {563, 256, 373}, 200,
     {0.1769, 0.3654, 0.2448}, 1.0438, "nikon-d2h-colorchecker-patches.csv", 80},
    {"panasonic-dmc-lx7.rw2", "Panasonic DMC-LX7", "GRBG", 1384, 1384, 142, 4095, {487, 264, 523}, 80,
     {0.0581, 0.0975, 0.0434}, 1, NULL, 0},
    {"canon-kiss-x4-colorchecker.dng", "Canon EOS Kiss X4", "RGGB", 1734, 1156, 2056, 15000,
     {1, 0.403714, 0.683995}, 0, {0.0333, 0.0720, 0.0523}, 1.286, "canon-kiss-x4-colorchecker-patches.csv", 40},
};
// clang-format on

static double patch_mean(const lk_image *image, int channel, int x, int y, int side) {
    double sum = 0;
    for (int i = 0; i < side * side; i++)
        sum += lk_image_row(image, channel, y - side / 2 + i / side)[x - side / 2 + i % side];
    return sum / (side * side);
}

// Each line after the heading ends in x, y, R, G, B.
static void check_patches(const lk_image *image, const raw_sample *sample) {
    char *text = read_bytes(shared_path("data/raw/%s", sample->patches).text, NULL), *rest = text;
    int count = 0;
    strsep(&rest, "\n");
    for (char *line; (line = strsep(&rest, "\n")) && *line; count++) {
        double fields[5];
        for (int i = 4; i >= 0; i--) {
            char *comma = strrchr(line, ',');
            assert_non_null(comma);
            fields[i] = strtod(comma + 1, NULL), *comma = 0;
        }
        for (int c = 0; c < 3; c++) // the squares differ by a pixel, and the chart is noisy
            assert_near(patch_mean(image, c, (int)fields[0], (int)fields[1], sample->patch_side) *
                            sample->gain,
                        fields[2 + c], 0.001 + 0.005 * fields[2 + c]);
    }
    assert_int_equal(count, 24);
    free(text);
}

static void check_raw_facts(const lk_photo *photo, const raw_sample *sample) {
    assert_int_equal(photo->width, sample->width);
    assert_int_equal(photo->height, sample->height);
    assert_string_equal(photo->facts.camera, sample->camera);
    assert_string_equal(photo->facts.pattern, sample->pattern);
    assert_near(photo->facts.black, sample->black, 0);
    assert_between(photo->facts.clip, 0.99 * sample->linear_limit, sample->linear_limit);
    assert_near(photo->facts.iso, sample->iso, 0);
    assert_int_equal(photo->facts.shutter_s > 0, sample->iso > 0);
    for (int c = 0; c < 3; c++) {
        assert_near(photo->facts.balance[c], sample->balance[c] / sample->balance[1], 1e-4);
        double grey = 0; // the camera's grey becomes sRGB's
        for (int k = 0; k < 3; k++) grey += photo->srgb_from_camera[c][k] / photo->facts.balance[k];
        assert_near(grey, 1, 1e-4);
    }
}

static void raw_files_have_their_published_levels_and_colours(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof raws / sizeof *raws; i++) {
        const raw_sample *sample = &raws[i];
        test_path path = shared_path("data/raw/%s", sample->name);
        lk_photo photo = read_photo(path.text, NULL);
        check_raw_facts(&photo, sample);
        lk_image image;
        lk_error err;
        assert_ok(lk_photo_to_image(&image, &photo, &err), &err);
        for (int c = 0; c < 3; c++) assert_near(plane_mean(&image, c) * sample->gain, sample->mean[c], 2e-4);
        if (sample->patches) check_patches(&image, sample);
        lk_image_free(&image), lk_photo_free(&photo);
        assert_cut_copies_refused(path.text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pictures_have_their_published_sizes_and_means),
        cmocka_unit_test(a_jpeg_tells_its_camera_and_exposure),
        cmocka_unit_test(raw_files_have_their_published_levels_and_colours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
