// tests/support/pictures.h: what the tests of photographs share.
#pragma once
#include "core/image/photo.h"
#include "tests/support/support.h"

// Three planes, each level + slope * (x + 2 y) with its own level.
lk_image ramp_image(int width, int height, const float levels[3], float slope);

// Even noise between `low` and `high`.
lk_image noise_image(int width, int height, int channels, float low, float high, test_random *random);

// These must succeed.
lk_photo read_photo(const char *path, const lk_photo_options *options);
lk_image read_image(const char *path, const lk_photo_options *options);

double plane_mean(const lk_image *image, int channel);

// Compares the two, but for `border` pixels all round.
void assert_images_near(const lk_image *image, const lk_image *expected, int border, double tolerance);

// The file at `path` is refused, in a message that names it and holds `cause`.
void assert_photo_refused(const char *path, const char *cause);

// Copies of the file that are cut short at each of several places are refused.
void assert_cut_copies_refused(const char *path);
