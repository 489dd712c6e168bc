// Rigs other than the default one.
#include "tests/support/close_up.h"
#include "tests/support/subject.h"
#include "tests/support/support.h"

static const lk_job job = {.threads = 1};

static void any_dome_gives_the_same_gradients(void **state) {
    (void)state;
    const int counts[] = {20, 41, 400};
    for (int i = 0; i < 3; i++) {
        lk_virtual_options options = close_up();
        options.light_count = counts[i], options.leak = 0, options.point_lights = 1;
        lk_take take = close_up_shoot(&options);
        assert_int_equal(take.rig.light_count, counts[i]);
        for (int l = 0; l < counts[i]; l++) assert_between(take.rig.lights[l].position_mm.y, -930, 1000);
        assert_near(close_up_measure(&take, 0, 1), 0.5, 0.003);
        assert_near(close_up_measure(&take, 6, 1), 0.5 * 5 / 6, 0.01);
        // One light of n gives 4 / n of the whole, which the frame's exposure makes up for.
        assert_near(close_up_measure(&take, 8, 1) * take.frames[8].exposure, 0.5 * 4 * 20 / 162, 0.03);
        lk_take_free(&take);
    }
}

static void half_spheres_sum_to_the_whole(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.half_spheres = options.complements = true, options.polarized = false;
    lk_take take = close_up_shoot(&options);
    for (int l = 0; l < take.rig.light_count; l++) {
        const lk_vec3 p = take.rig.lights[l].position_mm;
        for (int axis = 0; axis < 3; axis++) {
            const float on = (float[]){p.x, p.y, p.z}[axis] > -0.1f ? 1 : 0;
            assert_true(take.frames[1 + axis].levels[l] == on && take.frames[4 + axis].levels[l] == 1 - on);
        }
    }
    assert_near(close_up_measure(&take, 3, 1), close_up_measure(&take, 0, 1), 0.002);
    assert_near(close_up_measure(&take, 6, 1), 0, 0.002);
    lk_take_free(&take);
}

static void sixteen_cameras_keep_their_own_sizes_and_filters(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.camera_count = 16, options.light_count = 20, options.fringes = LK_FRINGES_COLOR;
    for (int i = 0; i < 16; i++) {
        options.mounts[i] = (lk_virtual_mount){(float)(2 * i), 0, (float)(90 * i)};
        options.cameras[i] =
            (lk_virtual_camera){.width = 32 + 2 * i, .height = 40, .filter = (lk_virtual_filter)(i % 3)};
    }
    lk_take take = close_up_shoot(&options);
    int shots[16][3] = {0};
    for (int i = 0; i < take.frame_count; i++) {
        lk_image image = close_up_develop(&take, i);
        assert_int_equal(image.width, 32 + 2 * take.frames[i].camera);
        assert_int_equal(image.width, take.rig.cameras[take.frames[i].camera].camera.width);
        shots[take.frames[i].camera][take.frames[i].polarization]++;
        lk_image_free(&image);
    }
    const int expected[3][3] = {{0, 9, 4}, {0, 9, 0}, {0, 0, 9}}; // four gradients, and the projector's five
    for (int i = 0; i < 16; i++) assert_memory_equal(shots[i], expected[i % 3], sizeof shots[i]);
    lk_take_free(&take);
}

static void a_knocked_camera_is_stated_wrongly_and_shoots_the_same(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.field_mm = 260;
    lk_take take = close_up_shoot(&options);
    const lk_vec2 before = close_up_centroid(&take, 0);
    lk_take_free(&take);
    options.cameras[0].knock_px = (lk_vec2){1.5f, -0.5f},
    options.cameras[0].centre_error_px = (lk_vec2){0.25f, -2};
    lk_virtual_truth truth;
    take = close_up_shoot_truth(&truth, &options);
    const lk_lens stated = lk_camera_lens(&take.rig.cameras[0].camera),
                  real = lk_camera_lens(&truth.cameras[0]);
    const lk_vec3 error_px =
        lk_sub(lk_lens_project(&stated, options.aim_mm), lk_lens_project(&real, options.aim_mm));
    assert_near(error_px.x, 1.75, 1e-3);
    assert_near(error_px.y, -2.5, 1e-3);
    assert_near(stated.cy - real.cy, -2, 1e-4);
    assert_near(lk_length(lk_sub(stated.eye_mm, real.eye_mm)), 0, 1e-3);
    assert_near(close_up_centroid(&take, 0).x, before.x, 1e-6);
    lk_take_free(&take);
    lk_virtual_truth_free(&truth);
}

// Shadows and bounce included, since the tracer's own lengths follow the scale.
static void a_smaller_rig_and_subject_give_the_same_pictures(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.field_mm = 60, options.scale = 0.2f, options.subsurface = options.noise = 0,
    options.fringes = LK_FRINGES_COLOR;
    lk_asset cast = cast_subject(1);
    lk_image_free(&cast.displacement_mm);
    lk_image images[2][2];
    for (int size = 0; size < 2; size++) {
        lk_take take;
        lk_error err;
        assert_ok(lk_virtual_shoot(NULL, scratch_path("cast").text, &cast, &options, &job, &err), &err);
        assert_ok(lk_take_read(&take, scratch_path("cast/" LK_VIRTUAL_TAKE).text, NULL, &err), &err);
        assert_near(lk_camera_lens(&take.rig.cameras[0].camera).eye_mm.z, size ? 920 : 230, 0.01);
        images[size][0] = close_up_develop(&take, 3), images[size][1] = close_up_develop(&take, 10);
        lk_take_free(&take);
        options.field_mm *= 4, options.scale *= 4;
        for (size_t v = 0; v < cast.mesh.vertex_count; v++)
            cast.mesh.positions_mm[v] = lk_scale(cast.mesh.positions_mm[v], 4);
    }
    for (int frame = 0; frame < 2; frame++) {
        for (size_t i = 0; i < 3 * lk_image_area(&images[0][frame]); i++)
            assert_near(images[0][frame].pixels[i], images[1][frame].pixels[i], 5e-4);
        lk_image_free(&images[0][frame]), lk_image_free(&images[1][frame]);
    }
    lk_asset_free(&cast);
}

static void options_out_of_range_are_named(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    lk_error err;
    options.cameras[0].width = 64;
    assert_fails(lk_virtual_check(&options, &err), LK_BAD_INPUT, &err, "cameras[0].height is 0");
    options.light_count = 20, options.point_lights = 21;
    assert_fails(lk_virtual_check(&options, &err), LK_BAD_INPUT, &err,
                 "point_lights is 21, expected 0 to 20");
    options = close_up();
    options.cycles = 1000, options.camera_count = 5;
    assert_fails(close_up_shoot_ball(NULL, &options, &job, &err), LK_BAD_INPUT, &err,
                 "1000 cycles of 8 frames");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_dome_gives_the_same_gradients),
        cmocka_unit_test(half_spheres_sum_to_the_whole),
        cmocka_unit_test(sixteen_cameras_keep_their_own_sizes_and_filters),
        cmocka_unit_test(a_knocked_camera_is_stated_wrongly_and_shoots_the_same),
        cmocka_unit_test(a_smaller_rig_and_subject_give_the_same_pictures),
        cmocka_unit_test(options_out_of_range_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
