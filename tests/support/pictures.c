#include "tests/support/pictures.h"

#include <math.h>
#include <stdlib.h>

lk_image ramp_image(int width, int height, const float levels[3], float slope) {
    lk_image image;
    lk_error err;
    assert_ok(lk_image_create(&image, width, height, 3, &err), &err);
    for (int c = 0; c < 3; c++)
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                lk_image_row(&image, c, y)[x] = levels[c] + slope * (float)(x + 2 * y);
    return image;
}

lk_image noise_image(int width, int height, int channels, float low, float high, test_random *random) {
    lk_image image;
    lk_error err;
    assert_ok(lk_image_create(&image, width, height, channels, &err), &err);
    for (size_t i = 0; i < lk_image_area(&image) * (size_t)channels; i++)
        image.pixels[i] = random_between(random, low, high);
    return image;
}

lk_photo read_photo(const char *path, const lk_photo_options *options) {
    lk_photo photo;
    lk_error err;
    assert_ok(lk_photo_read(&photo, path, options, &err), &err);
    return photo;
}

lk_image read_image(const char *path, const lk_photo_options *options) {
    lk_photo photo = read_photo(path, options);
    lk_image image;
    lk_error err;
    assert_ok(lk_photo_to_image(&image, &photo, &err), &err);
    lk_photo_free(&photo);
    return image;
}

double plane_mean(const lk_image *image, int channel) {
    double sum = 0;
    for (size_t i = 0; i < lk_image_area(image); i++) sum += lk_image_plane(image, channel)[i];
    return sum / (double)lk_image_area(image);
}

void assert_images_near(const lk_image *image, const lk_image *expected, int border, double tolerance) {
    assert_int_equal(image->width, expected->width);
    assert_int_equal(image->height, expected->height);
    assert_int_equal(image->channels, expected->channels);
    for (int c = 0; c < image->channels; c++)
        for (int y = border; y < image->height - border; y++)
            for (int x = border; x < image->width - border; x++) {
                double found = lk_image_row(image, c, y)[x], wanted = lk_image_row(expected, c, y)[x];
                if (!(fabs(found - wanted) <= tolerance))
                    fail_msg("channel %d at (%d, %d) is %.9g, not %.9g", c, x, y, found, wanted);
            }
}

void assert_photo_refused(const char *path, const char *cause) {
    lk_photo photo;
    lk_error err;
    assert_fails(lk_photo_read(&photo, path, NULL, &err), LK_BAD_INPUT, &err, path, cause);
    assert_null(photo.store);
}

void assert_cut_copies_refused(const char *path) {
    size_t size;
    char *bytes = read_bytes(path, &size);
    const size_t lengths[] = {size / 2, size - size / 10, size - size / 100 - 1};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        test_path copy = scratch_path("first %zu of %zu bytes", lengths[i], size);
        write_bytes(copy.text, bytes, lengths[i]);
        assert_photo_refused(copy.text, "cut");
    }
    free(bytes);
}
