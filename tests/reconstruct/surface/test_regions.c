// Depth maps drawn from rectangles, about 1000 mm away, where a pixel is 1 mm wide and 8 mm is a step.
#include "reconstruct/surface/regions.h"
#include "tests/support/pictures.h"

enum { SIDE = 200 };

static const lk_job job = {.threads = 1};
static const float focal_px = 1000, step_limit = 0.008f;

static lk_image filled_with(float value) {
    return noise_image(SIDE, SIDE, 1, value, value, &(test_random){1});
}

static void paint(const lk_image *image, lk_rect rect, float value) {
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++) lk_image_row(image, 0, y)[x] = value;
}

static int count_known(const lk_image *depth_mm, lk_rect rect) {
    int count = 0;
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++) count += lk_image_row(depth_mm, 0, y)[x] > 0;
    return count;
}

static void scraps_go_and_thin_parts_of_the_subject_stay(void **state) {
    (void)state;
    // The subject's thin arm hooks downward and back up, so its tip joins it only by way of later rows.
    const lk_rect kept[] = {{0, 0, 100, 150}, {100, 140, 40, 1}, {139, 120, 1, 20}, {150, 20, 20, 20}};
    const lk_rect adrift = {150, 170, 6, 6}, in_front = {40, 40, 6, 6}, by_a_corner = {100, 150, 3, 3};
    lk_image depth_mm = filled_with(0);
    for (int i = 0; i < 4; i++) paint(&depth_mm, kept[i], 1000);
    paint(&depth_mm, adrift, 1000), paint(&depth_mm, in_front, 980), paint(&depth_mm, by_a_corner, 1000);
    lk_error err;
    assert_ok(lk_depth_drop_scraps(&depth_mm, NULL, step_limit, 0, &err), &err);
    assert_int_equal(count_known(&depth_mm, in_front), 0);
    assert_int_equal(count_known(&depth_mm, (lk_rect){0, 0, SIDE, SIDE}), 15000 - 36 + 40 + 20 + 400);

    lk_image weight = filled_with(1);
    paint(&weight, kept[3], 0.001f);
    assert_ok(lk_depth_drop_scraps(&depth_mm, &weight, step_limit, 0, &err), &err);
    assert_int_equal(count_known(&depth_mm, (lk_rect){0, 0, SIDE, SIDE}), 15000 - 36 + 40 + 20);
    lk_image_free(&depth_mm), lk_image_free(&weight);
}

// The picture is 200 mm long at the subject.
static void only_a_distant_background_goes(void **state) {
    (void)state;
    const struct {
        float behind_mm, focal_px;
        int known;
    } cases[] = {{190, focal_px, SIDE * SIDE}, {210, focal_px, 80 * 80}, {900, 0, SIDE * SIDE}};
    for (int i = 0; i < 3; i++) {
        lk_image depth_mm = filled_with(1000 + cases[i].behind_mm);
        paint(&depth_mm, (lk_rect){60, 60, 80, 80}, 1000);
        lk_error err;
        assert_ok(lk_depth_drop_scraps(&depth_mm, NULL, step_limit, cases[i].focal_px, &err), &err);
        assert_int_equal(count_known(&depth_mm, (lk_rect){0, 0, SIDE, SIDE}), cases[i].known);
        lk_image_free(&depth_mm);
    }
}

static void only_small_enclosed_holes_in_one_surface_are_filled(void **state) {
    (void)state;
    const lk_rect small = {30, 30, 5, 5}, open[] = {{30, 80, 20, 20}, {0, 150, 4, 4}, {148, 30, 4, 4}};
    lk_image depth_mm = filled_with(1100); // the last hole straddles the step to this
    for (int x = 0; x < 150; x++) paint(&depth_mm, (lk_rect){x, 0, 1, SIDE}, 1000 + 0.2f * (float)x);
    paint(&depth_mm, small, 0);
    for (int i = 0; i < 3; i++) paint(&depth_mm, open[i], 0);
    lk_error err;
    assert_ok(lk_depth_fill_holes(&depth_mm, step_limit, &job, &err), &err);
    for (int x = 28; x < 37; x++) // within two pixels' rise
        assert_near(lk_image_row(&depth_mm, 0, 32)[x], 1000 + 0.2 * x, 0.4);
    for (int i = 0; i < 3; i++) assert_int_equal(count_known(&depth_mm, open[i]), 0);
    lk_image_free(&depth_mm);
}

static void trimming_takes_whiskers_and_steep_rims(void **state) {
    (void)state;
    const lk_rect whisker = {100, 50, 30, 2}, rim = {0, 100, 100, 10};
    lk_image depth_mm = filled_with(0);
    paint(&depth_mm, (lk_rect){0, 0, 100, 100}, 1000), paint(&depth_mm, whisker, 1000);
    for (int y = 0; y < rim.height; y++)
        paint(&depth_mm, (lk_rect){0, rim.y + y, 100, 1}, 1007 + 7 * (float)y);
    lk_error err;
    assert_ok(lk_depth_trim(&depth_mm, step_limit, &job, &err), &err);
    assert_int_equal(count_known(&depth_mm, (lk_rect){0, 0, 98, 98}), 98 * 98);
    assert_int_equal(count_known(&depth_mm, whisker) + count_known(&depth_mm, rim), 0);
    lk_image_free(&depth_mm);
}

static void the_median_has_four_neighbours_on_each_side(void **state) {
    (void)state;
    test_random random = {1};
    lk_image before = noise_image(37, 9, 1, -300, 1000, &random), after;
    for (size_t i = 0; i < lk_image_area(&before); i++) before.pixels[i] = lk_max(before.pixels[i], 0);
    lk_error err;
    assert_ok(lk_image_copy(&after, &before, &err), &err);
    assert_ok(lk_depth_median(&after, &job, &err), &err);
    for (int y = 1; y < 8; y++)
        for (int x = 1; x < 36; x++) {
            int below = 0, above = 0;
            for (int k = 0; k < 9; k++) {
                const float value = lk_image_row(&before, 0, y + k / 3 - 1)[x + k % 3 - 1];
                below += value<lk_image_row(&after, 0, y)[x], above += value> lk_image_row(&after, 0, y)[x];
            }
            assert_true(below <= 4 && above <= 4);
        }
    lk_image_free(&before), lk_image_free(&after);
}

static void the_smallest_maps_end_up_empty(void **state) {
    (void)state;
    for (int i = 0; i < 9; i++) {
        lk_image depth_mm = noise_image(1 + i % 3, 1 + i / 3, 1, 1000, 1001, &(test_random){1});
        lk_error err;
        assert_ok(lk_depth_median(&depth_mm, &job, &err), &err);
        assert_ok(lk_depth_fill_holes(&depth_mm, step_limit, &job, &err), &err);
        assert_ok(lk_depth_trim(&depth_mm, step_limit, &job, &err), &err);
        assert_ok(lk_depth_drop_scraps(&depth_mm, NULL, step_limit, focal_px, &err), &err);
        assert_near(plane_mean(&depth_mm, 0), 0, 0);
        lk_image_free(&depth_mm);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scraps_go_and_thin_parts_of_the_subject_stay),
        cmocka_unit_test(only_a_distant_background_goes),
        cmocka_unit_test(only_small_enclosed_holes_in_one_surface_are_filled),
        cmocka_unit_test(trimming_takes_whiskers_and_steep_rims),
        cmocka_unit_test(the_median_has_four_neighbours_on_each_side),
        cmocka_unit_test(the_smallest_maps_end_up_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
