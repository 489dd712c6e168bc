#include "core/image/bin_mosaic.h"
#include "core/image/statistics.h"
#include "tests/support/dng.h"
#include "tests/support/support.h"

enum { WIDTH = 47, HEIGHT = 29, WHITE = 4000 };

static void assert_block(const lk_image *small, const test_dng *dng, const uint16_t *counts, int bin,
                         int at) {
    const int left = at % small->width * bin, top = at / small->width * bin;
    double sum = 0, greens = 0, clipped = 0;
    for (int y = top; y < lk_min_int(top + bin, HEIGHT); y++)
        for (int x = left; x < lk_min_int(left + bin, WIDTH); x++) {
            if (dng_colour(dng, x, y) == 1) sum += counts[y * WIDTH + x] - 100, greens++;
            clipped += counts[y * WIDTH + x] == WHITE;
        }
    assert_near(small->pixels[at], greens ? sum / greens / (WHITE - 100) : 0, 1e-5);
    assert_int_equal(lk_image_plane(small, 1)[at] > 0, clipped > 0);
}

static void blocks_hold_the_mean_of_their_greens(void **state) {
    (void)state;
    static const char *const patterns[] = {"RGGB", "GRBG"};
    test_random random = {1};
    uint16_t counts[WIDTH * HEIGHT];
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        counts[i] = (uint16_t)(i % 53 ? random_below(&random, 3000) : WHITE);
    for (int bin = 2; bin < 8; bin++) {
        const test_dng dng = {WIDTH, HEIGHT, patterns[bin / 2 % 2], .black = {100, 100, 100, 100}, WHITE};
        write_dng(scratch_path("a.dng").text, &dng, counts);
        lk_photo photo;
        lk_image small;
        lk_error err;
        assert_ok(lk_photo_read(&photo, scratch_path("a.dng").text, NULL, &err), &err);
        assert_true(lk_photo_is_bayer(&photo));
        assert_ok(lk_photo_bin_green(&small, &photo, bin, &err), &err);
        for (int at = 0; at < small.width * small.height; at++) assert_block(&small, &dng, counts, bin, at);
        lk_image_free(&small);
        lk_photo_free(&photo);
    }
}

static void selection_finds_the_value_of_each_rank(void **state) {
    (void)state;
    test_random random = {2};
    for (int count = 1; count <= 60; count++) {
        float values[60];
        for (int i = 0; i < count; i++) values[i] = (float)random_below(&random, 20);
        const float share = random_between(&random, 0, 1), found = lk_select(values, count, share);
        int below = 0, equal = 0;
        for (int i = 0; i < count; i++) below += values[i] < found, equal += values[i] == found;
        assert_between((int)(share * (float)count), below, below + equal - 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_hold_the_mean_of_their_greens),
        cmocka_unit_test(selection_finds_the_value_of_each_rank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
