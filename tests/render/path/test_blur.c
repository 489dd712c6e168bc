// Lenses, filters and motion against closed forms. Most look only at alpha, which needs no light.
#include "render/path/sampler.h"
#include "tests/support/support.h"
#include "tests/support/tableau.h"

#define ORIGIN ((lk_vec3){0})

enum { ALPHA = 3 };

static float alpha_at(const lk_render_passes *passes, int x, int y) {
    return lk_image_row(&passes->color, ALPHA, y)[x];
}

// Of the blur that an upright edge has in the picture, from the differences along its rows.
static double edge_variance_px(const lk_image *color) {
    double sum = 0, first = 0, second = 0;
    for (int x = 1; x < color->width; x++) {
        const double step = mean_over(color, ALPHA, (lk_rect){x, 0, 1, color->height}) -
                            mean_over(color, ALPHA, (lk_rect){x - 1, 0, 1, color->height});
        sum += step, first += step * x, second += step * x * x;
    }
    return second / sum - pow(first / sum, 2);
}

static void samples_are_stratified(void **state) {
    (void)state;
    for (int columns = 1; columns <= 64; columns *= 2) {
        bool filled[64] = {0};
        for (uint32_t i = 64; i < 128; i++) {
            const lk_vec2 p = lk_sample2((lk_sampler){7u * (uint32_t)columns, i}, 5);
            const int rows = 64 / columns,
                      cell = (int)(p.x * (float)columns) + columns * (int)(p.y * (float)rows);
            assert_false(filled[cell]);
            filled[cell] = true;
        }
    }
    for (int i = 0; i <= 100; i++) {
        assert_near(lk_circle_point((float)i / 100).x, cos(2 * M_PI * i / 100), 1e-5);
        assert_near(lk_circle_point((float)i / 100).y, sin(2 * M_PI * i / 100), 1e-5);
    }
}

// A disc of diameter c has a variance of c^2 / 16 along one axis. The box filter and the differencing add
// 1/12 each.
static void blur_circles_have_their_sizes(void **state) {
    (void)state;
    lk_asset sheet = sheet_asset(1000, 1000);
    const lk_render_settings settings = fixed_samples(256);
    const struct {
        float z_mm, aperture_mm, field_px;
        double diameter_px;
    } cases[] = {{200, 40, 0, 40.0 * 200 / 800}, {-250, 40, 0, 40.0 * 250 / 1250}, {0, 40, 6, 6}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lk_eye eye = eye_above(24, 4, 1000, 1);
        eye.aperture_mm = cases[i].aperture_mm, eye.focus_mm = 1000;
        eye.field_blur[0] = eye.field_blur[1] = (lk_blur_circle){0, cases[i].field_px};
        const lk_object object = matte_object(&sheet, 1, (lk_vec3){500, 0, cases[i].z_mm});
        lk_render_passes passes = render_world(&object, 1, NULL, 0, &eye, &settings);
        assert_near(4 * sqrt(edge_variance_px(&passes.color) - 1.0 / 6), cases[i].diameter_px, 0.1);
        lk_render_passes_free(&passes);
    }
    lk_asset_free(&sheet);
}

static void the_field_is_blurred_between_two_circles(void **state) {
    (void)state;
    lk_eye eye = eye_above(401, 401, 1000, 1);
    eye.field_blur[0] = (lk_blur_circle){50, 2}, eye.field_blur[1] = (lk_blur_circle){150, 12};
    for (int radius = 0; radius <= 200; radius += 25) {
        const lk_vec2 pixel = {200 + 0.6f * (float)radius, 200 - 0.8f * (float)radius};
        const lk_eye_ray rim = lk_eye_shoot(&eye, pixel, (lk_vec2){1, 0}, 0.5f);
        const lk_vec3 seen = lk_eye_project(&eye, lk_add_scaled(rim.origin_mm, rim.direction, 700), 0.5f);
        assert_near(2 * hypotf(seen.x - pixel.x, seen.y - pixel.y),
                    fmin(fmax(2 + (radius - 50) / 10.0, 2), 12), 1e-3);
    }
}

static void a_fisheye_is_equidistant(void **state) {
    (void)state;
    lk_eye eye = eye_above(201, 201, 50, 1); // 50 pixels a radian
    eye.fisheye_rad = 1.9f;
    const lk_vec3 behind_mm = {300 * sinf(1.8f), 0, 50 - 300 * cosf(1.8f)},
                  seen = lk_eye_project(&eye, behind_mm, 0.5f);
    assert_near(seen.x, 190, 1e-3);
    assert_near(seen.z, 300, 1e-3);
    assert_near(lk_length(lk_sub(lk_eye_unproject(&eye, (lk_vec2){seen.x, seen.y}, seen.z, 0.5f), behind_mm)),
                0, 1e-3);
    assert_near(lk_length(lk_eye_shoot(&eye, (lk_vec2){196, 100}, (lk_vec2){0}, 0).direction), 0, 0);
}

static void each_filter_has_its_shape(void **state) {
    (void)state;
    lk_asset sheet = sheet_asset(1000, 1000);
    const lk_eye eye = eye_above(9, 8, 1000, 1);
    const lk_object object =
        matte_object(&sheet, 1, (lk_vec3){500.25f, 0, 0}); // its edge is a quarter right of pixel 4
    const double beyond_quarter[LK_PIXEL_FILTER_COUNT] = {
        0.25, 0.75 * 0.75 / 2, erfc(0.25 / 0.4 / M_SQRT2) / 2,
        0.5 - (16 * 0.25 - 12 * pow(0.25, 3) + 5.25 * pow(0.25, 4)) / 18};
    lk_render_settings settings = fixed_samples(512);
    for (settings.filter = 0; settings.filter < LK_PIXEL_FILTER_COUNT; settings.filter++) {
        lk_render_passes passes = render_world(&object, 1, NULL, 0, &eye, &settings);
        assert_near(mean_over(&passes.color, ALPHA, (lk_rect){4, 0, 1, 8}), beyond_quarter[settings.filter],
                    0.004);
        assert_near(alpha_at(&passes, 8, 4), 1, 1e-5);
        lk_render_passes_free(&passes);
    }
    lk_asset_free(&sheet);
}

// A small thing's whole area is drawn, although most of the picture gets no sample.
static void empty_tiles_are_passed_over(void **state) {
    (void)state;
    lk_asset sheet = sheet_asset(16, 16);
    const lk_eye eye = eye_above(112, 112, 1000, 1);
    const lk_object object =
        matte_object(&sheet, 1, ORIGIN); // it fills one tile exactly, and its blur spills over
    lk_render_settings settings = fixed_samples(64);
    settings.filter = LK_PIXEL_TRIANGLE;
    lk_render_passes passes = render_world(&object, 1, NULL, 0, &eye, &settings);
    assert_near(mean_of(&passes.color, ALPHA) * 112 * 112, 256, 0.5);
    assert_near(mean_of(&passes.samples, 0), 64.0 * 9 / 49, 1e-6);
    lk_render_passes_free(&passes), lk_asset_free(&sheet);
}

static lk_movement sliding(lk_placement from, lk_vec3 by_mm) {
    lk_movement motion = lk_movement_still(from);
    motion.count = 2, motion.steps[1] = from;
    motion.steps[1].translation_mm = lk_add(from.translation_mm, by_mm);
    return motion;
}

// A bar 4 wide that goes from -10 to 10 covers the middle of its way for a fifth of the time, however it is
// moved.
static void a_moving_bar_leaves_its_streak(void **state) {
    (void)state;
    lk_asset bar = sheet_asset(4, 100);
    lk_vec3 shapes[2][5] = {0};
    for (int way = 0; way < 4; way++) {
        lk_eye eye = eye_above(32, 4, 1000, 1);
        lk_object object = matte_object(&bar, 1, ORIGIN);
        const float own_mm = (const float[]){0, 0, 20, 5}[way];
        if (way == 1)
            eye.motion = sliding(eye.motion.steps[0], (lk_vec3){-20, 0, 0}),
            object.motion.steps[0].translation_mm.x = -10;
        else
            object.motion = sliding(placed_at((lk_vec3){-10, 0, 0}), (lk_vec3){20 - own_mm, 0, 0});
        for (int i = 0; i < 4; i++)
            shapes[0][i] = bar.mesh.positions_mm[i],
            shapes[1][i] = lk_add(shapes[0][i], (lk_vec3){own_mm, 0, 0});
        if (own_mm > 0) object.shape_count = 2, object.shapes[0] = shapes[0], object.shapes[1] = shapes[1];
        lk_render_settings settings = fixed_samples(way % 2 ? 256 : 32);
        settings.time_samples = way % 2 ? 1 : 8;
        lk_render_passes passes = render_world(&object, 1, NULL, 0, &eye, &settings);
        for (int x = 0; x < 32; x++)
            assert_near(mean_over(&passes.color, ALPHA, (lk_rect){x, 0, 1, 4}),
                        fmin(fmax(12 - fabs(x - 15.5), 0), 4) / 20, 0.012);
        lk_render_passes_free(&passes);
    }
    lk_asset_free(&bar);
}

// With five times evenly spaced, a bar that takes a fifth of the shutter to pass is caught exactly once.
static void time_samples_are_evenly_spaced(void **state) {
    (void)state;
    lk_asset bar = sheet_asset(4, 100);
    lk_object object = matte_object(&bar, 1, ORIGIN);
    object.motion = sliding(placed_at((lk_vec3){-10, 0, 0}), (lk_vec3){20, 0, 0});
    const lk_eye eye = eye_above(14, 4, 1000, 1);
    lk_render_settings settings = fixed_samples(1);
    settings.time_samples = 5;
    lk_render_passes passes = render_world(&object, 1, NULL, 0, &eye, &settings);
    for (int i = 0; i < 14 * 4; i++) assert_near(alpha_at(&passes, i % 14, i / 14), 0.2, 1e-6);
    lk_render_passes_free(&passes), lk_asset_free(&bar);
}

static void a_spinning_blade_sweeps_an_arc(void **state) {
    (void)state;
    lk_asset blade = sheet_asset(30, 2);
    for (int i = 0; i < 4; i++) blade.mesh.positions_mm[i].x += 15;
    lk_object object = matte_object(&blade, 1, ORIGIN);
    object.motion.count = 3; // three quarters of a turn, in steps that a straight blend would cut across
    for (int i = 0; i < 3; i++)
        object.motion.steps[i] = (lk_placement){
            ORIGIN, lk_rotation_about((lk_vec3){0, 0, 1}, 0.75f * LK_PI * (float)i), {1, 1, 1}};
    const lk_eye eye = eye_above(33, 33, 1000, 2);
    lk_render_settings settings = fixed_samples(16);
    settings.time_samples = 16;
    lk_render_passes passes = render_world(&object, 1, NULL, 0, &eye, &settings);
    for (int i = 0; i < 33 * 33; i++) {
        const int column = i % 33, row = i / 33;
        const double x = 2 * (column - 16), y = 2 * (16 - row), radius = hypot(x, y),
                     angle = fmod(atan2(y, x) + 2 * M_PI, 2 * M_PI);
        if (radius < 10 || fabs(radius - 30) < 2 || fabs(angle - 1.5 * M_PI) < 0.3 ||
            fmin(angle, 2 * M_PI - angle) < 0.3)
            continue;
        assert_near(alpha_at(&passes, i % 33, i / 33),
                    radius < 30 && angle < 1.5 * M_PI ? 2 * asin(1 / radius) / (1.5 * M_PI) : 0, 0.02);
    }
    for (int quadrant = 0; quadrant < 3; quadrant++) // near the tip, at 45, 135 and 225 degrees
        assert_near(
            mean_over(&passes.color, ALPHA, (lk_rect){quadrant ? 6 : 23, quadrant == 2 ? 23 : 6, 4, 4}),
            0.0177, 0.003);
    lk_render_passes_free(&passes), lk_asset_free(&blade);
}

static void shadows_see_the_whole_shutter(void **state) {
    (void)state;
    lk_asset floor = sheet_asset(1000, 1000), bar = sheet_asset(4, 1000);
    const lk_eye eye = eye_above(8, 4, 100, 1);
    const lk_render_settings settings = fixed_samples(128);
    for (int moving = 0; moving < 2; moving++) {
        lk_object objects[2] = {matte_object(&floor, 1, ORIGIN), matte_object(&bar, 1, (lk_vec3){0, 0, 500})};
        lk_lamp lamp = lamp_toward_origin(LK_LAMP_POINT, (lk_vec3){0, 0, 1000}, LK_PI, 0);
        // Either way the shadow is 8 wide, and travels 40.
        if (moving)
            objects[1].motion = sliding(placed_at((lk_vec3){-10, 0, 500}), (lk_vec3){20, 0, 0});
        else
            lamp.motion = sliding(placed_at((lk_vec3){-20, 0, 1000}), (lk_vec3){40, 0, 0});
        lk_render_passes passes = render_world(objects, 2, &lamp, 1, &eye, &settings);
        assert_near(mean_of(&passes.color, 0), 0.8, 0.004);
        assert_near(mean_of(&passes.shadow, 0), 0.2, 0.004);
        lk_render_passes_free(&passes);
    }
    lk_asset_free(&floor), lk_asset_free(&bar);
}

static void the_passes_follow_the_surface(void **state) {
    (void)state;
    lk_asset sheet = sheet_asset(10, 10);
    lk_vec3 tilted[5] = {0}, later[5] = {0};
    const lk_rotation turn = lk_rotation_about((lk_vec3){0, 1, 0}, 0.5f);
    for (int i = 0; i < 4; i++)
        tilted[i] = lk_rotate(turn, sheet.mesh.positions_mm[i]),
        later[i] = lk_add(tilted[i], (lk_vec3){0, 2, 0});
    lk_object object = matte_object(&sheet, 1, (lk_vec3){0, 0, 200});
    object.shape_count = 1, object.shapes[0] = tilted, object.shape_after = later;
    object.motion.after.translation_mm.x = 4, object.motion.before.translation_mm.x = -8;
    lk_eye eye = eye_above(21, 21, 1000, 1);
    eye.motion.before.translation_mm.y = 4;
    lk_render_settings settings = fixed_samples(1);
    settings.geometry = true;
    lk_render_passes passes = render_world(&object, 1, NULL, 0, &eye, &settings);
    const lk_rect middle = {10, 10, 1, 1};
    assert_near(mean_over(&passes.depth_mm, 0, middle), 800, 1e-3);
    assert_near(mean_over(&passes.normal, 0, middle), sin(0.5), 1e-5);
    assert_near(mean_over(&passes.forward_px, 0, middle), 5, 1e-3);
    assert_near(mean_over(&passes.forward_px, 1, middle), -2.5, 1e-3);
    assert_near(mean_over(&passes.backward_px, 0, middle), -10, 1e-3);
    assert_near(mean_over(&passes.backward_px, 1, middle), 5, 1e-3);
    assert_near(passes.depth_mm.pixels[0], 0, 0);
    lk_render_passes_free(&passes), lk_asset_free(&sheet);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(samples_are_stratified),
                                       cmocka_unit_test(blur_circles_have_their_sizes),
                                       cmocka_unit_test(the_field_is_blurred_between_two_circles),
                                       cmocka_unit_test(a_fisheye_is_equidistant),
                                       cmocka_unit_test(each_filter_has_its_shape),
                                       cmocka_unit_test(empty_tiles_are_passed_over),
                                       cmocka_unit_test(a_moving_bar_leaves_its_streak),
                                       cmocka_unit_test(time_samples_are_evenly_spaced),
                                       cmocka_unit_test(a_spinning_blade_sweeps_an_arc),
                                       cmocka_unit_test(shadows_see_the_whole_shutter),
                                       cmocka_unit_test(the_passes_follow_the_surface)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
