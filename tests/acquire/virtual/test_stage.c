// Reads back what the virtual stage wrote, as any other session would be read.
#include "tests/support/close_up.h"
#include "tests/support/support.h"

enum { SIDE = CLOSE_UP_SIDE };

static const lk_job job = {.threads = 1};

static void the_dome_is_even_with_a_hole_below(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.gradients = options.polarized = false, options.point_lights = 12;
    lk_take take = close_up_shoot(&options);
    assert_int_equal(take.rig.light_count, 156);
    for (int i = 0; i < 156; i++) {
        lk_vec3 position_mm = take.rig.lights[i].position_mm;
        float nearest_mm = INFINITY;
        for (int j = 0; j < 156; j++)
            if (j != i)
                nearest_mm =
                    lk_min(nearest_mm, lk_length(lk_sub(position_mm, take.rig.lights[j].position_mm)));
        assert_near(lk_length(position_mm), 1000, 0.01);
        assert_between(nearest_mm, 240, 330);
        assert_true(position_mm.y > -930);
    }
    // A lone light gives the cosine's share of a whole sphere's 162 / 4, give or take its own output.
    assert_int_equal(take.frame_count, 12);
    for (int i = 0; i < 12; i++) {
        const lk_light *light = &take.rig.lights[take.frames[i].led];
        double matte = 0.5 * light->intensity[1] * light->position_mm.z / 1000 / 40.5;
        assert_between(close_up_measure(&take, i, 1) / matte, 0.97, 1.2); // gloss adds the rest
        for (int j = 0; j < i; j++) assert_int_not_equal(take.frames[i].led, take.frames[j].led);
    }
    lk_take_free(&take);
}

static void cross_frames_give_albedo_and_gradients(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.leak = 0, options.complements = true, options.exposure = 0.6f;
    lk_take take = close_up_shoot(&options);
    assert_int_equal(take.frame_count, 14);
    // Over a hemisphere the cosine-weighted mean of z is 2/3, and of x and y 0.
    const double shares[7] = {1, 0.5, 0.5, 5.0 / 6, 0.5, 0.5, 1.0 / 6};
    for (int frame = 0; frame < 14; frame += 2) {
        assert_int_equal(take.frames[frame].polarization, LK_CROSS);
        for (int c = 0; c < 3; c++)
            assert_near(close_up_measure(&take, frame, c), 0.5 * shares[take.frames[frame].light],
                        frame ? 0.006 : 0.002);
    }
    lk_take_free(&take);
}

static void polarizers_share_out_the_specular_light(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.leak = 0.2f, options.noise = 0;
    lk_take take = close_up_shoot(&options);
    double leaked = close_up_measure(&take, 0, 1) - 0.5, passed = close_up_measure(&take, 1, 1) - 0.5;
    lk_take_free(&take);
    assert_near(leaked / (leaked + passed), 0.2, 0.01);
    // Twice the reflectance, since the matrix doubles what is left of the diffuse; masking loses a little.
    assert_between(leaked + passed, 1.6 * 0.028, 2.1 * 0.028);

    options.polarized = false;
    take = close_up_shoot(&options);
    assert_int_equal(take.frame_count, 4);
    assert_near(close_up_measure(&take, 0, 1), 0.5 + (leaked + passed) / 2, 0.001);
    lk_take_free(&take);
}

static void dark_frames_hold_the_room_light(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.leak = 0, options.room_light = 0.2f;
    lk_take take = close_up_shoot(&options);
    const int dark = take.frame_count - 1;
    assert_int_equal(take.frames[dark].light, LK_LIGHT_DARK);
    assert_between(close_up_measure(&take, dark, 1), 0.05, 0.15);
    assert_near(close_up_measure(&take, 0, 1) - close_up_measure(&take, dark, 1), 0.5, 0.002);
    lk_take_free(&take);
}

static void fringes_sum_to_white_unless_the_projector_has_gamma(void **state) {
    (void)state;
    const struct {
        lk_fringe_kind kind;
        float gamma;
        int frames;
        double mean; // of white
    } cases[] = {{LK_FRINGES_GRAY_CODE, 2.2f, 11, 0.5},
                 {LK_FRINGES_PHASE, 1, 13, 0.5},
                 {LK_FRINGES_PHASE, 2, 13, 0.375}};
    for (int i = 0; i < 3; i++) {
        lk_virtual_options options = close_up();
        options.gradients = false, options.fringes = cases[i].kind, options.projector_gamma = cases[i].gamma;
        lk_take take = close_up_shoot(&options);
        assert_int_equal(take.frame_count, cases[i].frames);
        double white = close_up_measure(&take, 0, 1), sum = 0;
        assert_between(white, 0.3, 0.5);
        for (int frame = 1; frame < take.frame_count; frame++) sum += close_up_measure(&take, frame, 1);
        assert_near(sum / (take.frame_count - 1) / white, cases[i].mean, 0.005);
        lk_take_free(&take);
    }
}

static void noise_follows_the_seed_and_the_photon_count(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    lk_image images[4];
    for (int i = 0; i < 4; i++) {
        options.noise = i ? 1 : 0, options.seed = i == 3 ? 2 : 1;
        lk_take take = close_up_shoot_on(i == 2 ? 3 : 1, &options);
        images[i] = close_up_develop(&take, 0);
        lk_take_free(&take);
    }
    assert_memory_equal(images[1].pixels, images[2].pixels, sizeof(float[3][SIDE][SIDE]));
    assert_memory_not_equal(images[1].pixels, images[3].pixels, sizeof(float[3][SIDE][SIDE]));
    double variance = 0, level = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 1 - y % 2; x < SIDE; x += 2) { // the green samples
            float clean = lk_image_row(&images[0], 1, y)[x];
            variance += lk_square(lk_image_row(&images[1], 1, y)[x] - clean), level += clean;
        }
    assert_near(level / variance, 40000, 6000); // electrons at clipping
    for (int i = 0; i < 4; i++) lk_image_free(&images[i]);
}

static void a_rolled_camera_sees_the_truth_through_its_calibration(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.camera_count = 3, options.mounts[2] = (lk_virtual_mount){30, 20, 90}, options.field_mm = 300;
    lk_virtual_truth truth;
    lk_rig rig;
    lk_error err;
    assert_ok(close_up_shoot_ball(&truth, &options, &job, &err), &err);
    assert_ok(lk_rig_read(&rig, scratch_path("session/rig.json").text, &err), &err);
    const lk_lens lens = lk_camera_lens(&rig.cameras[2].camera);
    assert_near(lens.eye_mm.y, 1150 * sin(20 * M_PI / 180), 0.01);
    assert_near(lens.down.y, 0, 1e-5);
    int seen = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            float depth_mm = lk_image_row(&truth.views[2].depth_mm, 0, y)[x];
            if (depth_mm == 0) continue;
            lk_vec3 point_mm = lk_lens_point(&lens, (float)x, (float)y, depth_mm);
            assert_near(lk_length(lk_sub(point_mm, (lk_vec3){0, 0, -100})), 100, 0.08); // the facets' sag
            seen++;
        }
    assert_true(seen > 400);
    lk_rig_free(&rig);
    lk_virtual_truth_free(&truth);
}

static void a_failure_leaves_nothing(void **state) {
    (void)state;
    const test_path path = scratch_path("empty/session");
    lk_virtual_options options = close_up();
    const atomic_bool cancelled = true;
    lk_error err;
    assert_fails(
        lk_virtual_shoot(NULL, path.text, &(lk_asset){0}, &options, &(lk_job){.cancelled = &cancelled}, &err),
        LK_CANCELLED, &err, "");
    options.width = 5;
    assert_fails(lk_virtual_shoot(NULL, path.text, &(lk_asset){0}, &options, &job, &err), LK_BAD_INPUT, &err,
                 "width is 5");
    assert_int_equal(count_entries(scratch_path("empty").text), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_dome_is_even_with_a_hole_below),
        cmocka_unit_test(cross_frames_give_albedo_and_gradients),
        cmocka_unit_test(polarizers_share_out_the_specular_light),
        cmocka_unit_test(dark_frames_hold_the_room_light),
        cmocka_unit_test(fringes_sum_to_white_unless_the_projector_has_gamma),
        cmocka_unit_test(noise_follows_the_seed_and_the_photon_count),
        cmocka_unit_test(a_rolled_camera_sees_the_truth_through_its_calibration),
        cmocka_unit_test(a_failure_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
