#include "core/image/srgb.h"
#include "core/image/write.h"
#include "tests/support/renders.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

// The nearest half, by its definition: 11 significant bits, and no step under 2^-24.
static float nearest_half(float value) {
    if (isnan(value)) return 0;
    double limited = fmax(-65504, fmin(value, 65504));
    double step = ldexp(1, limited == 0 ? -24 : lk_max_int(ilogb(limited) - 10, -24));
    return (float)(nearbyint(limited / step) * step);
}

static void exr_holds_the_nearest_half_of_every_value(void **state) {
    (void)state;
    const float awkward[] = {NAN,      INFINITY, -INFINITY,    65520,        -0.f,        0x1p-25f,
                             0x3p-25f, 0x1p-14f, 0x1.ffep-15f, 1 + 0x1p-11f, 1 + 0x3p-11f};
    test_random random = {3};
    for (int channels = 1; channels <= 3; channels += 2) {
        lk_image image = noise_image(131, 53, channels, -1, 1, &random);
        size_t count = lk_image_area(&image) * (size_t)channels;
        for (size_t i = 0; i < count; i++)
            image.pixels[i] = i < sizeof awkward / sizeof *awkward
                                  ? awkward[i]
                                  : ldexpf(image.pixels[i], random_below(&random, 46) - 27);
        lk_error err;
        assert_ok(lk_image_write_exr(scratch_path("map.exr").text, &image, &err), &err);
        for (size_t i = 0; i < count; i++) image.pixels[i] = nearest_half(image.pixels[i]);
        lk_image back = read_image(scratch_path("map.exr").text, NULL);
        assert_images_near(&back, &image, 0, 0);
        lk_image_free(&back), lk_image_free(&image);
    }
}

static void exr_is_the_same_whole_or_in_bands(void **state) {
    (void)state;
    lk_image image = noise_image(700, 300, 3, 0, 1, &(test_random){5}); // several buffers long
    lk_error err;
    lk_exr_writer *writer;
    assert_ok(lk_image_write_exr(scratch_path("whole.exr").text, &image, &err), &err);
    assert_ok(lk_exr_writer_open(&writer, scratch_path("bands.exr").text, image.width, image.height, 3, &err),
              &err);
    for (int top = 0; top < image.height; top += 64) {
        lk_image band;
        assert_ok(lk_image_create(&band, image.width, lk_min_int(64, image.height - top), 3, &err), &err);
        for (int c = 0; c < 3; c++)
            memcpy(lk_image_plane(&band, c), lk_image_row(&image, c, top),
                   lk_image_area(&band) * sizeof(float));
        assert_ok(lk_exr_writer_append(writer, &band, &err), &err);
        lk_image_free(&band);
    }
    lk_exr_writer_free(writer);
    size_t sizes[2];
    char *bytes[2] = {read_bytes(scratch_path("whole.exr").text, &sizes[0]),
                      read_bytes(scratch_path("bands.exr").text, &sizes[1])};
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(bytes[0], bytes[1], sizes[0]);
    free(bytes[0]), free(bytes[1]), lk_image_free(&image);
}

// Noise makes a chunk larger than it was, which is then stored as it is; a smooth plane does not.
static void layers_come_back_exactly_at_any_size_and_thread_count(void **state) {
    (void)state;
    const int sizes[][2] = {{1, 1}, {3, 33}, {257, 70}, {257, 64}};
    const test_path paths[] = {scratch_path("one.exr"), scratch_path("three.exr")};
    for (int i = 0; i < 4; i++) {
        const lk_image image = i < 3 ? noise_image(sizes[i][0], sizes[i][1], 3, -900, 900, &(test_random){4})
                                     : ramp_image(sizes[i][0], sizes[i][1], (float[]){1, 2, 3}, 0.25f);
        const lk_exr_channel channels[] = {{"b.x", lk_image_plane(&image, 0), true},
                                           {"R", lk_image_plane(&image, 1), false},
                                           {"Z", lk_image_plane(&image, 2), true}};
        const lk_exr_layers layers = {image.width, image.height, 3, channels, .comment = "a comment"};
        lk_error err;
        size_t bytes[2];
        assert_ok(lk_exr_write_layers(paths[0].text, &layers, &lk_one_thread, &err), &err);
        assert_ok(lk_exr_write_layers(paths[1].text, &layers, &(lk_job){.threads = 3}, &err), &err);
        char *files[] = {read_bytes(paths[0].text, &bytes[0]), read_bytes(paths[1].text, &bytes[1])};
        assert_int_equal(bytes[0], bytes[1]);
        assert_memory_equal(files[0], files[1], bytes[0]);
        if (i == 3) assert_true(bytes[0] < lk_image_area(&image) * 10 / 2);
        assert_string_equal(read_exr_facts(paths[0].text).channels, "R Z* b.x* ");
        for (int c = 0; c < 3; c++) {
            lk_image back = read_exr_channel(paths[0].text, channels[c].name);
            for (size_t k = 0; k < lk_image_area(&image); k++)
                assert_near(back.pixels[k],
                            c == 1 ? nearest_half(channels[c].plane[k]) : channels[c].plane[k], 0);
            lk_image_free(&back);
        }
        free(files[0]), free(files[1]), free(image.pixels);
    }
}

static void png_holds_the_nearest_srgb_code(void **state) {
    (void)state;
    for (int channels = 1; channels <= 3; channels += 2) {
        lk_image image = noise_image(67, 45, channels, -0.1f, 1.1f, &(test_random){9});
        image.pixels[0] = NAN, image.pixels[1] = 0.5f;
        lk_error err;
        assert_ok(lk_image_write_png(scratch_path("picture.png").text, &image, &err), &err);
        lk_image codes = read_image(scratch_path("picture.png").text, &(lk_photo_options){.linear = true});
        assert_near(codes.pixels[1] * 255, 188, 1e-3);
        for (size_t i = 0; i < lk_image_area(&image) * (size_t)channels; i++)
            image.pixels[i] = lk_srgb_from_linear(lk_clamp(image.pixels[i], 0, 1));
        assert_images_near(&codes, &image, 0, 0.61 / 255); // half a code, and the table's tenth
        lk_image_free(&codes), lk_image_free(&image);
    }
}

static void a_failed_write_names_the_file_and_the_cause(void **state) {
    (void)state;
    lk_image image = noise_image(400, 300, 3, 0, 1, &(test_random){1});
    lk_error exr_error, png_error;
    test_path folder = scratch_path("%s", ""), exr = scratch_path("full.exr"), png = scratch_path("full.png");
    assert_fails(lk_image_write_exr(folder.text, &image, &exr_error), LK_IO_FAILED, &exr_error, folder.text,
                 "directory");
    assert_fails(lk_image_write_png(folder.text, &image, &png_error), LK_IO_FAILED, &png_error, folder.text,
                 "directory");

    struct rlimit usual; // a limit on the size of files stands in for a full disk
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    (void)signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, usual.rlim_max}), 0);
    lk_status exr_status = lk_image_write_exr(exr.text, &image, &exr_error);
    lk_status png_status = lk_image_write_png(png.text, &image, &png_error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_fails(exr_status, LK_IO_FAILED, &exr_error, "full.exr", "too large");
    assert_fails(png_status, LK_IO_FAILED, &png_error, "full.png", "too large");
    lk_image_free(&image);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exr_holds_the_nearest_half_of_every_value),
        cmocka_unit_test(exr_is_the_same_whole_or_in_bands),
        cmocka_unit_test(layers_come_back_exactly_at_any_size_and_thread_count),
        cmocka_unit_test(png_holds_the_nearest_srgb_code),
        cmocka_unit_test(a_failed_write_names_the_file_and_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
