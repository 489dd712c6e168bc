#include "core/geometry/camera.h"
#include "tests/support/support.h"

static const lk_camera camera = {.width = 1200,
                                 .height = 801,
                                 .focal_px = {2000, 2010},
                                 .centre_px = {610.5, 395.25},
                                 .distortion = {-0.2, 0.1, 0.002, -0.001, 0.05},
                                 .rotation = {{0.8, 0, -0.6}, {0, -1, 0}, {-0.6, 0, -0.8}},
                                 .translation_mm = {10, -20, 1000}};

static void assert_same(lk_vec3 value, lk_vec3 expected, double tolerance) {
    assert_near(lk_length(lk_sub(value, expected)), 0, tolerance);
}

// The pixels are those of OpenCV's projectPoints. Single precision holds them to a thousandth.
static void points_project_as_in_opencv(void **state) {
    (void)state;
    const lk_vec3 points_mm[] = {{0, 0, 0}, {200, 150, 30}, {-310, -160, 40}, {250, -170, -90}};
    const lk_vec3 seen[] = {{630.4950f, 355.0600f, 1000},
                            {960.2342f, 2.2699f, 856},
                            {161.6799f, 636.4719f, 1154},
                            {1171.2843f, 716.0304f, 922}};
    const lk_lens lens = lk_camera_lens(&camera);
    for (int i = 0; i < 4; i++) assert_same(lk_lens_project(&lens, points_mm[i]), seen[i], 1e-3);
    assert_near(lk_lens_origin_depth_mm(&lens), 1000, 1e-3);
}

static void assert_rays_return(const lk_camera *tried) {
    const lk_lens lens = lk_camera_lens(tried);
    for (int y = 0; y <= 800; y += 100)
        for (int x = 0; x <= 1200; x += 100) {
            const lk_vec3 at = {(float)x, (float)y, 700};
            assert_same(lk_lens_project(&lens, lk_lens_point(&lens, at.x, at.y, at.z)), at, 0.01);
        }
}

// Stereo works to a few hundredths of a pixel.
static void rays_undo_distortion_to_the_corners(void **state) {
    (void)state;
    assert_rays_return(&camera);
    lk_camera wide = camera; // 72 degrees across the diagonal, before distortion
    wide.focal_px[0] = wide.focal_px[1] = 1000;
    assert_rays_return(&wide);
}

static lk_vec3 pixel_of(const lk_lens *lens, float x, float y) {
    return lk_lens_project_offset(lens, lk_lens_stage_from_camera(lens, (lk_vec3){x, y, 1}));
}

static void gradients_change_units_as_finite_differences_do(void **state) {
    (void)state;
    const lk_lens lens = lk_camera_lens(&camera);
    const lk_vec2 at = {0.25f, -0.18f}, per_pixel = {0.3f, -0.7f};
    const lk_vec3 rise = {per_pixel.x, per_pixel.y, 0};
    const float h = 0.004f;
    const lk_vec3 across = lk_sub(pixel_of(&lens, at.x + h, at.y), pixel_of(&lens, at.x - h, at.y));
    const lk_vec3 down = lk_sub(pixel_of(&lens, at.x, at.y + h), pixel_of(&lens, at.x, at.y - h));
    const lk_vec2 per_unit = lk_lens_per_unit(&lens, at, per_pixel),
                  back = lk_lens_per_pixel(&lens, at, per_unit);
    assert_near(per_unit.x, lk_dot(rise, across) / (2 * h), 0.05); // of about 600; p1 and p2 add over 1
    assert_near(per_unit.y, lk_dot(rise, down) / (2 * h), 0.05);
    assert_near(back.x, per_pixel.x, 1e-6);
    assert_near(back.y, per_pixel.y, 1e-6);
}

static void a_binned_pixel_lies_at_its_blocks_centre(void **state) {
    (void)state;
    const lk_camera binned = lk_camera_binned(&camera, 4);
    assert_int_equal(binned.width, 300);
    assert_int_equal(binned.height, 201);
    const lk_lens fine = lk_camera_lens(&camera), coarse = lk_camera_lens(&binned);
    assert_same(lk_lens_ray(&coarse, 10, 150), lk_lens_ray(&fine, 41.5f, 601.5f), 1e-6);
}

static void look_at_centres_its_target_with_y_up(void **state) {
    (void)state;
    const lk_camera front = lk_camera_look_at((lk_vec3){5, 6, 507}, (lk_vec3){5, 6, 7}, 100, 61, 1000);
    lk_lens lens = lk_camera_lens(&front);
    assert_same(lk_lens_project(&lens, (lk_vec3){6, 8, 7}), (lk_vec3){49.5f + 2, 30 - 4, 500}, 1e-4);
    const lk_camera overhead = lk_camera_look_at((lk_vec3){0, 300, 0}, (lk_vec3){0}, 100, 61, 1000);
    lens = lk_camera_lens(&overhead);
    assert_same(lk_lens_project(&lens, (lk_vec3){0}), (lk_vec3){49.5f, 30, 300}, 1e-4);
    assert_same(lk_cross(lens.right, lens.down), lens.forward, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_project_as_in_opencv),
        cmocka_unit_test(rays_undo_distortion_to_the_corners),
        cmocka_unit_test(gradients_change_units_as_finite_differences_do),
        cmocka_unit_test(a_binned_pixel_lies_at_its_blocks_centre),
        cmocka_unit_test(look_at_centres_its_target_with_y_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
