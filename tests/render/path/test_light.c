// Light transport against closed forms.
#include "core/image/probe.h"
#include "core/optics/lobe.h"
#include "tests/support/subject.h"
#include "tests/support/support.h"
#include "tests/support/tableau.h"

#include <stdlib.h>
#include <string.h>

#define ORIGIN ((lk_vec3){0})

// Under even light, a thing that absorbs none cannot be seen, however the light bounces and spreads in it.
static void a_white_furnace_shows_nothing(void **state) {
    (void)state;
    lk_asset ball = ball_subject(ORIGIN, 10, 48);
    const lk_lamp sky = lamp_toward_origin(LK_LAMP_PROBE, ORIGIN, 1, 0);
    const lk_eye eye = eye_above(24, 12, 1000, 2);
    const lk_material materials[] = {{LK_MATERIAL_PAINT, {1, 1, 1}, 0, 0.3f, 0, 1},
                                     {LK_MATERIAL_SKIN, {1, 1, 1}, 0, -1, 3, 1},
                                     {LK_MATERIAL_METAL, {1, 1, 1}, 1, 0, 0, 1},
                                     {LK_MATERIAL_GLASS, {1, 1, 1}, 1, 0, 0, 1.5f}};
    lk_render_settings settings = fixed_samples(128);
    settings.bounces = 32, settings.background = true;
    for (size_t i = 0; i < sizeof materials / sizeof *materials; i++) {
        lk_object pair[2] = {matte_object(&ball, 1, (lk_vec3){-10.1f, 0, 0}),
                             matte_object(&ball, 1, (lk_vec3){10.1f, 0, 0})};
        pair[0].material = materials[i];
        lk_render_passes passes = render_world(pair, 2, &sky, 1, &eye, &settings);
        for (int c = 0; c < 3; c++) {
            assert_near(mean_over(&passes.color, c, (lk_rect){4, 3, 7, 6}), 1, 0.01);
            assert_near(mean_over(&passes.color, c, (lk_rect){11, 4, 3, 4}), 1,
                        0.03); // the crevice between them
            assert_near(mean_over(&passes.color, c, (lk_rect){14, 3, 6, 6}), 1, 0.01);
        }
        lk_render_passes_free(&passes);
    }
    lk_asset_free(&ball);
}

static void each_lamp_gives_its_irradiance(void **state) {
    (void)state;
    lk_asset floor = sheet_asset(1000, 1000);
    const lk_object object = matte_object(&floor, 0.6f, ORIGIN);
    const lk_eye eye = eye_above(4, 4, 300, 0.1f);
    const double x = 150.0 / 500, root = sqrt(1 + x * x); // a quarter of the square, over its height
    const struct {
        lk_lamp lamp;
        double irradiance;
    } cases[] = {{lamp_toward_origin(LK_LAMP_POINT, (lk_vec3){300, 0, 400}, 2, 0), 2 * 4 * 0.8},
                 {lamp_toward_origin(LK_LAMP_POINT, (lk_vec3){300, 0, 400}, 2, 400), 2 * 4 * 0.8},
                 {lamp_toward_origin(LK_LAMP_DIRECTIONAL, (lk_vec3){0, 4, 3}, 2, 0), 2 * 0.6},
                 {lamp_toward_origin(LK_LAMP_DIRECTIONAL, (lk_vec3){0, 4, 3}, 2, 0.5f), 2 * 0.6},
                 {lamp_toward_origin(LK_LAMP_DISC, (lk_vec3){0, 0, 400}, 2, 600), 2 * M_PI * 0.36},
                 {lamp_toward_origin(LK_LAMP_RECTANGLE, (lk_vec3){0, 0, 500}, 2, 300),
                  2 * 4 * x / root * atan(x / root)},
                 {lamp_toward_origin(LK_LAMP_PROBE, ORIGIN, 2, 0), 2 * M_PI}};
    enum { CASES = sizeof cases / sizeof *cases };
    const lk_render_settings settings = fixed_samples(256);
    lk_lamp all[2 * CASES];
    double total = 0;
    for (int i = 0; i < CASES; i++) {
        lk_render_passes passes = render_world(&object, 1, &cases[i].lamp, 1, &eye, &settings);
        assert_near(mean_of(&passes.color, 1) / (0.6 * cases[i].irradiance / M_PI), 1, 0.003);
        all[i] = all[CASES + i] = cases[i].lamp, total += 2 * cases[i].irradiance;
        lk_render_passes_free(&passes);
    }
    lk_render_passes passes =
        render_world(&object, 1, all, 2 * CASES, &eye, &settings); // too many to sample each
    assert_near(mean_of(&passes.color, 1) / (0.6 * total / M_PI), 1, 0.005);
    lk_render_passes_free(&passes);
    lk_asset_free(&floor);
}

static void sharp_edges_and_two_sided_sheets_are_shaded_flat(void **state) {
    (void)state;
    lk_vec3 corners_mm[5] = {{-50, -40, 0}, {50, -40, 0}, {0, 60, 0}, {0, 0, -80}};
    lk_triangle pyramid[] = {{{0, 1, 2}}, {{1, 0, 3}}, {{2, 1, 3}}, {{0, 2, 3}}},
                sheet[] = {{{0, 1, 2}}, {{2, 1, 0}}};
    const lk_asset assets[] = {{.mesh = {4, 4, corners_mm, pyramid}}, {.mesh = {3, 2, corners_mm, sheet}}};
    const lk_lamp sun = lamp_toward_origin(LK_LAMP_DIRECTIONAL, (lk_vec3){0, 4, 3}, LK_PI, 0);
    const lk_eye eye = eye_above(4, 4, 300, 8);
    const lk_render_settings settings = fixed_samples(4);
    for (int i = 0; i < 2; i++) {
        lk_object object = matte_object(&assets[i], 0.5f, ORIGIN);
        if (i) object.material.kind = LK_MATERIAL_SKIN;
        lk_render_passes passes = render_world(&object, 1, &sun, 1, &eye, &settings);
        for (int pixel = 0; pixel < 16; pixel++) assert_near(passes.color.pixels[pixel], 0.5 * 0.6, 0.002);
        lk_render_passes_free(&passes);
    }
}

// Against a plain sum over the probe's pixels, for both lobes, with the probe turned.
static void a_probe_with_a_sun_is_summed_rightly(void **state) {
    (void)state;
    lk_image probe;
    lk_error err;
    assert_ok(lk_image_create(&probe, 256, 128, 3, &err), &err);
    for (int y = 0; y < probe.height; y++)
        for (int x = 0; x < probe.width; x++)
            lk_image_set3(&probe, lk_image_index(&probe, x, y),
                          x == 150 && y == 50 ? (lk_vec3){9000, 6000, 3000}
                                              : (lk_vec3){0.2f, (float)x / 256, 1 - (float)y / 128});
    lk_asset floor = sheet_asset(1000, 1000);
    lk_object object = matte_object(&floor, 0.5f, ORIGIN);
    object.material.specular = 1;
    lk_lamp sky = lamp_toward_origin(LK_LAMP_PROBE, ORIGIN, 1, 0);
    const lk_rotation turn = sky.motion.steps[0].rotation = lk_rotation_about((lk_vec3){0, 1, 0}, 0.3f);
    sky.probe = &probe;
    const lk_eye eye = eye_above(4, 4, 300, 0.01f);
    const lk_render_settings settings = fixed_samples(256);
    lk_render_passes passes = render_world(&object, 1, &sky, 1, &eye, &settings);
    for (int c = 0; c < 3; c++) {
        double diffuse = 0, specular = 0;
        for (int y = 0; y < probe.height; y++)
            for (int x = 0; x < probe.width; x++) {
                const lk_vec3 d = lk_rotate(turn, lk_probe_direction(&probe, (float)x, (float)y)),
                              up = {0, 0, 1};
                const double light = lk_image_row(&probe, c, y)[x] *
                                     (cos(M_PI * y / 128) - cos(M_PI * (y + 1) / 128)) * 2 * M_PI / 256;
                diffuse += light * fmax(d.z, 0) * 0.5 / M_PI,
                    specular += light * LK_SKIN_REFLECTANCE * lk_specular_lobe(up, up, d, 0.3f);
            }
        assert_near(mean_of(&passes.diffuse, c) / diffuse, 1, 0.004);
        assert_near(mean_of(&passes.specular, c) / specular, 1, 0.01);
    }
    lk_render_passes_free(&passes), lk_asset_free(&floor), lk_image_free(&probe);
}

static void each_colour_is_lit_on_its_own_normal(void **state) {
    (void)state;
    lk_asset scan = sheet_asset(0.1f, 0.1f);
    const lk_vec3 normals[4] = {lk_unit((lk_vec3){0.3f, 0.1f, 1}),
                                {0, 0, 1},
                                {0.6f, 0, 0.8f},
                                {-0.6f, 0, 0.8f}},
                  light = {0.8f, 0, 0.6f}, up = {0, 0, 1};
    scan.skin = calloc(4, sizeof *scan.skin);
    const float others[5] = {0.7f, 0.5f, 0.3f, 0.04f, 0.25f};
    for (int v = 0; v < 4; v++)
        for (int i = 0; i < LK_SKIN_VALUES; i++)
            scan.skin[v].values[i] = (int16_t)lroundf(
                LK_SKIN_ONE * (i < 5 ? others[i]
                                     : (const float[]){normals[(i - 5) / 3].x, normals[(i - 5) / 3].y,
                                                       normals[(i - 5) / 3].z}[(i - 5) % 3]));
    const lk_object object = {
        .asset = &scan, .material = lk_skin_material, .motion = lk_movement_still(lk_unmoved)};
    const lk_lamp sun = lamp_toward_origin(LK_LAMP_DIRECTIONAL, light, LK_PI, 0);
    const lk_eye eye = eye_above(2, 2, 300, 0.01f);
    const double gloss = M_PI * 0.04 * lk_specular_lobe(normals[0], up, light, 0.25f),
                 facing = lk_dot(normals[0], light);
    const double expected[LK_SHADING_COUNT][3] = {
        {0.7 * facing + gloss, 0.5 * facing + gloss, 0.3 * facing + gloss},
        {0.7 * 0.6 + gloss, 0.5 * 0.96 + gloss, gloss},
        {0.42, 0.3, 0.18},
        {0.24, 0.24, 0.24},
        {0.7, 0.5, 0.3},
        {0.4, 0.4, 0.4},
        {0.25, 0.25, 0.25},
        {(normals[0].x + 1) / 2, (normals[0].y + 1) / 2, (normals[0].z + 1) / 2},
        {0.5, 0.5, 1},
        {0.8, 0.5, 0.9},
        {0.2, 0.5, 0.9}};
    lk_render_settings settings = fixed_samples(4);
    for (settings.shading = 0; settings.shading < LK_SHADING_COUNT; settings.shading++) {
        lk_render_passes passes = render_world(&object, 1, &sun, 1, &eye, &settings);
        for (int c = 0; c < 3; c++)
            assert_near(mean_of(&passes.color, c), expected[settings.shading][c], 0.001);
        lk_render_passes_free(&passes);
    }
    lk_asset_free(&scan);
}

// The share of Burley's profile that lies beyond a straight edge `inside_mm` away, by plain summation.
static double beyond_edge(double inside_mm, double d_mm) {
    double sum = 0;
    for (int i = 0; i < 20000; i++) {
        const double step_mm = d_mm / 400, r = inside_mm + (i + 0.5) * step_mm;
        sum += (exp(-r / d_mm) + exp(-r / (3 * d_mm))) / (4 * d_mm) * acos(inside_mm / r) / M_PI * step_mm;
    }
    return sum;
}

static void light_bleeds_into_a_shadow(void **state) {
    (void)state;
    lk_asset skin = sheet_asset(200, 200), screen = sheet_asset(200, 200);
    memcpy(skin.scatter_radius_mm, (const float[]){1, 0.4f, 0.2f}, sizeof skin.scatter_radius_mm);
    lk_object objects[2] = {matte_object(&skin, 1, ORIGIN),
                            matte_object(&screen, 0, (lk_vec3){100, 0, 500})}; // shades x > 0
    objects[0].material.kind = LK_MATERIAL_SKIN, objects[0].material.scatter = 1;
    const lk_lamp sun = lamp_toward_origin(LK_LAMP_DIRECTIONAL, (lk_vec3){0, 0, 1}, LK_PI, 0);
    const lk_eye eye = eye_above(41, 4, 300, 0.1f);
    lk_render_settings settings = fixed_samples(256);
    lk_render_passes passes = render_world(objects, 2, &sun, 1, &eye, &settings);
    for (int c = 0; c < 3; c++)
        for (int px = 5; px <= 20; px += 5) {
            const double expected = beyond_edge(0.1 * px, skin.scatter_radius_mm[c]);
            assert_near(mean_over(&passes.color, c, (lk_rect){20 + px, 0, 1, 4}), expected, 0.012);
            assert_near(mean_over(&passes.color, c, (lk_rect){20 - px, 0, 1, 4}), 1 - expected, 0.012);
        }
    lk_render_passes_free(&passes);
    settings.shading = LK_SHADING_HYBRID;
    passes = render_world(objects, 2, &sun, 1, &eye, &settings);
    assert_near(mean_over(&passes.color, 0, (lk_rect){21, 0, 20, 4}), 0, 0);
    assert_near(mean_over(&passes.shadow, 0, (lk_rect){21, 0, 20, 4}), 1, 1e-5);
    assert_near(mean_over(&passes.shadow, 0, (lk_rect){0, 0, 20, 4}), 0, 0);
    lk_render_passes_free(&passes), lk_asset_free(&skin), lk_asset_free(&screen);
}

// Inside a sphere each bounce adds the albedo's share of the last.
static void bounces_add_up_inside_a_sphere(void **state) {
    (void)state;
    lk_asset room = ball_subject(ORIGIN, 1000, 64);
    const lk_object object = matte_object(&room, 0.6f, ORIGIN);
    const lk_lamp bulb = lamp_toward_origin(LK_LAMP_POINT, (lk_vec3){0, 0, 1e-3f}, LK_PI, 0);
    const lk_eye eye = eye_above(8, 8, 100, 5);
    lk_render_settings settings = fixed_samples(128);
    for (const int *bounces = (const int[]){0, 1, 2, 20, -1}; *bounces >= 0; bounces++) {
        settings.bounces = *bounces;
        lk_render_passes passes = render_world(&object, 1, &bulb, 1, &eye, &settings);
        assert_near(mean_of(&passes.color, 0), 0.6 * (1 - pow(0.6, *bounces + 1)) / 0.4, 0.01);
        lk_render_passes_free(&passes);
    }
    lk_asset_free(&room);
}

static void mirrors_and_glass_throw_caustics(void **state) {
    (void)state;
    lk_asset floor = sheet_asset(4000, 4000), wall = sheet_asset(200, 200),
             ball = ball_subject(ORIGIN, 50, 96);
    lk_object objects[2] = {matte_object(&floor, 0.1f, ORIGIN),
                            matte_object(&wall, 1, (lk_vec3){-50, 0, 100})};
    objects[1].material = (lk_material){LK_MATERIAL_METAL, {1, 1, 1}, 1, 0, 0, 1};
    objects[1].motion.steps[0].rotation = lk_rotation_about((lk_vec3){0, 1, 0}, LK_PI / 2);
    lk_lamp lamp = lamp_toward_origin(LK_LAMP_POINT, (lk_vec3){300, 0, 400}, 1, 0);
    lk_eye eye = eye_above(8, 8, 30, 2);
    lk_render_settings settings = fixed_samples(16);
    settings.bounces = 1;
    lk_render_passes passes = render_world(objects, 2, &lamp, 1, &eye, &settings);
    // The lamp's image stands at x = -400.
    assert_near(mean_of(&passes.color, 0) / (0.1 / M_PI), 4 * 0.8 + 1 / 0.32 * sqrt(0.5), 0.05);
    lk_render_passes_free(&passes);

    // Near its axis a ball is a lens of focal length nR / 2(n - 1) = 75 mm, with 4% lost at each surface. At
    // 112.5 mm the beam is half as wide as it came.
    objects[1] = matte_object(&ball, 1, (lk_vec3){0, 0, 112.5f});
    objects[1].material = (lk_material){LK_MATERIAL_GLASS, {1, 1, 1}, 1, 0, 0, 1.5f};
    lamp = lamp_toward_origin(LK_LAMP_DIRECTIONAL, (lk_vec3){0, 0, 1}, 1, 0), eye = eye_above(4, 4, 5, 1);
    settings = fixed_samples(256), settings.bounces = 1;
    passes = render_world(objects, 2, &lamp, 1, &eye, &settings);
    assert_near(mean_of(&passes.color, 0) / (0.1 / M_PI), 4 * 0.96 * 0.96, 0.2);
    lk_render_passes_free(&passes);
    settings.caustics = false;
    passes = render_world(objects, 2, &lamp, 1, &eye, &settings);
    assert_between(mean_of(&passes.color, 0) / (0.1 / M_PI), 0, 0.1);
    lk_render_passes_free(&passes), lk_asset_free(&floor), lk_asset_free(&wall), lk_asset_free(&ball);
}

static void samples_go_where_the_noise_is_on_any_number_of_threads(void **state) {
    (void)state;
    lk_asset floor = sheet_asset(1000, 1000), screen = sheet_asset(400, 1000);
    const lk_object objects[2] = {matte_object(&floor, 0.8f, ORIGIN),
                                  matte_object(&screen, 0.8f, (lk_vec3){200, 0, 400})};
    const lk_lamp lamp =
        lamp_toward_origin(LK_LAMP_DIRECTIONAL, (lk_vec3){0, 0, 1}, 3, 0.1f); // a penumbra 40 mm wide
    const lk_eye eye = eye_above(64, 32, 300, 2);
    lk_render_settings settings = lk_render_defaults();
    settings.bounces = 0;
    lk_render_passes passes = render_world(objects, 2, &lamp, 1, &eye, &settings), again;
    assert_near(mean_over(&passes.samples, 0, (lk_rect){0, 0, 16, 32}), settings.least_samples, 0);
    assert_between(mean_over(&passes.samples, 0, (lk_rect){30, 0, 8, 32}), 4 * settings.least_samples,
                   settings.most_samples);
    // Each column should be of one value.
    double squares = 0;
    for (int x = 26; x < 38; x++)
        for (int y = 0; y < 32; y++)
            squares += pow(lk_image_row(&passes.color, 0, y)[x] /
                                   mean_over(&passes.color, 0, (lk_rect){x, 0, 1, 32}) -
                               1,
                           2);
    assert_between(sqrt(squares / (12 * 32)), 0.2 * settings.noise, 1.3 * settings.noise);

    const lk_job three = {.threads = 3};
    lk_renderer *renderer;
    lk_error err;
    assert_ok(lk_renderer_create(&renderer, &three, &err), &err);
    for (int frame = 0; frame < 2; frame++) // the second keeps the first's meshes
        assert_ok(lk_renderer_set_world(renderer, &(lk_world){frame + 1, 1, objects, &lamp}, &three, &err),
                  &err);
    assert_ok(lk_render(&again, renderer, &eye, &settings, &three, &err), &err);
    assert_memory_equal(again.color.pixels, passes.color.pixels,
                        4 * lk_image_area(&passes.color) * sizeof(float));
    lk_renderer_free(renderer), lk_render_passes_free(&passes), lk_render_passes_free(&again),
        lk_asset_free(&floor), lk_asset_free(&screen);
}

// So few rays meet the mote that its direction is trusted to be clear, and most of them are not cast.
static void rays_that_are_cast_make_up_for_the_others(void **state) {
    (void)state;
    const float side_mm = 8;
    const lk_vec3 mote_mm = {60, 25, 200};
    lk_asset floor = sheet_asset(1000, 1000), mote = sheet_asset(side_mm, side_mm);
    const lk_object objects[] = {matte_object(&floor, 0.5f, ORIGIN), matte_object(&mote, 0, mote_mm)};
    const lk_lamp sky = lamp_toward_origin(LK_LAMP_PROBE, ORIGIN, 1, 0);
    const lk_eye eye = eye_above(64, 64, 300, 0.01f);
    const lk_render_settings settings = fixed_samples(64);
    lk_render_passes passes = render_world(objects, 2, &sky, 1, &eye, &settings);
    const double form_factor = lk_square(side_mm * mote_mm.z / lk_dot(mote_mm, mote_mm)) / M_PI;
    assert_near(mean_of(&passes.shadow, 0) / form_factor, 1, 0.25); // of about 150 hits
    lk_render_passes_free(&passes), lk_asset_free(&floor), lk_asset_free(&mote);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_white_furnace_shows_nothing),
        cmocka_unit_test(each_lamp_gives_its_irradiance),
        cmocka_unit_test(sharp_edges_and_two_sided_sheets_are_shaded_flat),
        cmocka_unit_test(a_probe_with_a_sun_is_summed_rightly),
        cmocka_unit_test(rays_that_are_cast_make_up_for_the_others),
        cmocka_unit_test(each_colour_is_lit_on_its_own_normal),
        cmocka_unit_test(light_bleeds_into_a_shadow),
        cmocka_unit_test(bounces_add_up_inside_a_sphere),
        cmocka_unit_test(mirrors_and_glass_throw_caustics),
        cmocka_unit_test(samples_go_where_the_noise_is_on_any_number_of_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
