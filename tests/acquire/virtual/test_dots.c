#include "acquire/virtual/dots.h"
#include "tests/support/close_up.h"
#include "tests/support/support.h"

static void dots_are_in_the_photographs_and_the_mask_but_not_the_albedo(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.width = options.height = 120, options.field_mm = 48, options.leak = options.noise = 0;
    options.dot_spacing_mm = 12, options.dot_diameter_mm = 6, options.light_count = 40;
    lk_virtual_truth truth;
    lk_take take = close_up_shoot_truth(&truth, &options);
    lk_image photo = close_up_develop(&take, 0);
    double area_px = 0, green[2] = {0}, count[2] = {0}; // of bare skin, and of paint
    for (size_t i = 0; i < lk_image_area(&photo); i++) {
        const float dot = truth.dots[0].pixels[i];
        assert_near(truth.views[0].albedo.pixels[i], 0.5, 1e-6);
        area_px += dot;
        if (dot < 1e-3f || dot > 0.999f)
            green[dot > 0.5f] += lk_image_plane(&photo, 1)[i], count[dot > 0.5f]++;
    }
    // Sixteen discs, at 0.4 mm a pixel; the outer ones tilt away by up to 15 degrees.
    assert_between(area_px * 0.16 / (16 * M_PI * 9), 0.96, 1);
    assert_near(green[1] / count[1] / (green[0] / count[0]), LK_DOT_ALBEDO / 0.5, 0.01);
    lk_image_free(&photo);
    lk_take_free(&take);
    lk_virtual_truth_free(&truth);
}

static void dots_need_uvs_and_room(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    lk_error err;
    options.dot_spacing_mm = 5;
    assert_fails(lk_virtual_shoot(NULL, scratch_path("bare").text, &(lk_asset){0}, &options,
                                  &(lk_job){.threads = 1}, &err),
                 LK_BAD_INPUT, &err, "no UVs");
    options.dot_diameter_mm = 5;
    assert_fails(lk_virtual_check(&options, &err), LK_BAD_INPUT, &err, "dot_diameter_mm is 5");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dots_are_in_the_photographs_and_the_mask_but_not_the_albedo),
        cmocka_unit_test(dots_need_uvs_and_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
