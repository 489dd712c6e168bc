// Sittings of the bust at 0.6 mm a pixel, where a tenth of a pixel of disparity is 0.2 mm of depth.
#include "acquire/virtual/bust/bust.h"
#include "acquire/virtual/motion.h"
#include "core/json.h"
#include "reconstruct/performance.h"

#include "tests/support/pictures.h"
#include "tests/support/score.h"

#include <stdlib.h>

static lk_asset bust;
static scan_score statue; // what the same stage makes of a subject that keeps still

static lk_virtual_options stage(void) {
    lk_virtual_options options = small_stage();
    options.width = 280, options.height = 360, options.field_mm = 220, options.light_count = 40;
    return options;
}

static lk_scan read_scan(const char *path) {
    lk_scan scan;
    lk_error err;
    assert_ok(lk_scan_read(&scan, path, &err), &err);
    return scan;
}

static scan_score reconstruct_sitting(lk_scan *scan, const lk_virtual_options *options) {
    test_session session = shoot_session("sitting", &bust, options);
    const test_path path = reconstruct_take("scan", &session.take);
    const scan_score score = score_scan(path.text, &session.truth, 0);
    print_score("sitting", score);
    *scan = read_scan(path.text);
    session_free(&session);
    return score;
}

static void assert_nearly_as_good(scan_score score, double more_mm) {
    assert_between(score.coverage, statue.coverage - 0.01, 1);
    assert_between(score.surface_mm, 0, statue.surface_mm + more_mm);
    assert_between(score.normal_deg, 0, statue.normal_deg + 1.2);
    assert_between(score.albedo_error, 0, statue.albedo_error + 0.005);
}

static void a_still_subject_and_sound_cameras_are_left_alone(void **state) {
    (void)state;
    const lk_virtual_options options = stage();
    lk_scan scan;
    statue = reconstruct_sitting(&scan, &options);
    assert_between(statue.surface_mm, 0, 0.075);
    for (int v = 0; v < 2; v++) assert_near(scan.views[v].motion_px, 0, 0);
    assert_between(scan.views[1].epipolar_error_px, 0, 0.1);
}

// Unaligned, the surface would be off by about the drift.
static void a_drifting_head_with_a_turning_filter(void **state) {
    (void)state;
    lk_virtual_options options = stage();
    options.drift_mm = 2, options.turn_deg = 0.3f,
    options.cameras[0].filter_shift_px = (lk_vec2){0.7f, -0.4f};
    lk_scan scan;
    assert_nearly_as_good(reconstruct_sitting(&scan, &options), 0.04);
    assert_between(scan.views[0].motion_px, 1, 6);
}

// Each camera sees only a seventh of such a move, which is too little to align. Its sideways third stays.
static void a_small_move_toward_the_cameras(void **state) {
    (void)state;
    lk_virtual_options options = stage();
    options.drift_mm = 0.3f;
    for (lk_vec3 moved_mm = {0}; fabsf(lk_unit(moved_mm).z) < 0.94f;) {
        assert_true(++options.seed < 10000);
        lk_virtual_move(&moved_mm, &(lk_vec3){0}, 1, 0.9f, &options);
    }
    lk_scan scan;
    assert_nearly_as_good(reconstruct_sitting(&scan, &options), 0.2 * options.drift_mm);
    assert_near(scan.views[0].motion_px, 0, 0);
}

static void a_changing_expression_with_makeup_dots(void **state) {
    (void)state;
    lk_virtual_options options = stage();
    options.expression_mm = 1, options.dot_spacing_mm = 12, options.dot_diameter_mm = 2;
    lk_scan scan;
    const scan_score score = reconstruct_sitting(&scan, &options);
    assert_between(score.surface_mm, 0, statue.surface_mm + 0.09);
    assert_true(scan.views[0].motion_px > 0);
}

static void a_knocked_camera_is_measured_and_corrected(void **state) {
    (void)state;
    lk_virtual_options options = stage();
    options.cameras[1].knock_px = (lk_vec2){0, 3};
    lk_scan scan;
    assert_nearly_as_good(reconstruct_sitting(&scan, &options), 0.02);
    assert_near(scan.views[0].epipolar_error_px, 0, 0);
    assert_near(scan.views[1].epipolar_error_px, 3, 0.15);
}

static void roll_camera(lk_camera *camera, double angle_rad) {
    for (int column = 0; column < 4; column++) {
        double *x = column < 3 ? &camera->rotation[0][column] : &camera->translation_mm[0];
        double *y = column < 3 ? &camera->rotation[1][column] : &camera->translation_mm[1];
        const double turned = *x * cos(angle_rad) - *y * sin(angle_rad);
        *y = *x * sin(angle_rad) + *y * cos(angle_rad), *x = turned;
    }
}

static void a_rolled_camera_is_corrected_and_one_far_out_refused(void **state) {
    (void)state;
    lk_virtual_options options = stage();
    options.width = 440, options.height = 560; // for enough patches to be sure
    test_session session = shoot_session("rolled", &bust, &options);
    lk_camera *camera = &session.take.rig.cameras[1].camera;
    roll_camera(camera, 0.03); // 6 px at the sides
    assert_nearly_as_good(score_scan(reconstruct_take("scan", &session.take).text, &session.truth, 0), 0.04);
    roll_camera(camera, -0.03);
    camera->centre_px[1] += 30;
    const lk_scan_settings settings = lk_reconstruct_defaults();
    lk_scan scan;
    lk_error err;
    assert_fails(
        lk_reconstruct(&scan, scratch_path("far").text, &session.take, &settings, &lk_one_thread, &err),
        LK_BAD_INPUT, &err, "cam1", "calibrate again");
    session_free(&session);
}

static void cameras_match_without_a_projector(void **state) {
    (void)state;
    lk_virtual_options options = stage();
    options.fringes = LK_FRINGES_NONE;
    lk_scan scan;
    const scan_score score = reconstruct_sitting(&scan, &options);
    assert_int_equal(scan.surface, LK_SURFACE_EMBOSSED);
    assert_between(score.coverage, 0.93, 1);
    assert_between(score.surface_mm, 0, 0.2);
}

static void cameras_too_far_apart_to_match_give_a_relief(void **state) {
    (void)state;
    lk_virtual_options options = stage();
    options.fringes = LK_FRINGES_NONE, options.mounts[1].azimuth_deg = 100;
    test_session session = shoot_session("apart", &bust, &options);
    assert_int_equal(read_scan(reconstruct_take("relief", &session.take).text).surface, LK_SURFACE_RELIEF);
    session_free(&session);
}

static void a_draft_is_coarse_but_lies_on_the_cameras_grid(void **state) {
    (void)state;
    lk_virtual_options options = stage();
    options.width = 421, options.height = 541; // just over a draft's size, and no multiple of its bin
    test_session session = shoot_session("large", &bust, &options);
    lk_scan_settings settings = lk_reconstruct_defaults();
    settings.draft = true;
    lk_scan scan;
    lk_error err;
    assert_ok(lk_reconstruct(&scan, scratch_path("draft").text, &session.take, &settings,
                             &(lk_job){.threads = 1}, &err),
              &err);
    const scan_score score = score_scan(scratch_path("draft").text, &session.truth, 0);
    print_score("draft", score);
    assert_between(scan.vertex_count, 1, 421 * 541 / 4.0);
    assert_between(score.coverage, 0.97, 1);
    assert_between(score.surface_mm, 0, 0.1);
    assert_between(score.normal_deg, 0, 6);
    assert_near(scan.views[1].camera.focal_px[0], session.truth.cameras[1].focal_px[0], 1e-6);
    session_free(&session);
}

// The take is written again without its cycles' numbers, as an image sequence would be listed, and without
// its last frame.
static void forget_cycles(test_session *session) {
    for (int f = 0; f < session->take.frame_count; f++) session->take.frames[f].cycle = 0;
    lk_take cut = session->take;
    cut.frame_count--;
    lk_error err;
    assert_ok(lk_take_write(scratch_path("plain/take.json").text, &cut,
                            scratch_path("performance/rig.json").text, &err),
              &err);
    lk_take_free(&session->take);
    assert_ok(lk_take_read(&session->take, scratch_path("plain").text, NULL, &err), &err);
}

static void a_performance_gives_a_scan_for_each_sound_cycle(void **state) {
    (void)state;
    lk_virtual_options options = stage();
    options.cycles = 4, options.drift_mm = 1, options.polarized = false,
    options.cameras[1].knock_px = (lk_vec2){0, 2};
    test_session session = shoot_session("performance", &bust, &options);
    forget_cycles(&session);
    assert_int_equal(lk_take_cycle_count(&session.take), 3);
    const lk_frame *damaged = session.take.frames;
    while (damaged->cycle != 1) damaged++;
    write_text(damaged->path, "not a photograph");
    const lk_scan_settings settings = lk_reconstruct_defaults();
    json_t *manifest;
    lk_error err;
    assert_ok(lk_reconstruct_performance(&manifest, scratch_path("scans").text, &session.take, &settings,
                                         &(lk_job){.threads = 1}, &err),
              &err);
    assert_contains(
        json_string_value(json_object_get(json_array_get(json_object_get(manifest, "cycles"), 1), "error")),
        damaged->path);
    assert_false(path_exists(scratch_path("scans/00001").text));
    assert_true(path_exists(scratch_path("scans/" LK_PERFORMANCE_MANIFEST).text));
    for (int cycle = 0; cycle < 3; cycle += 2) {
        lk_virtual_truth then = session.truth;
        then.views += (ptrdiff_t)cycle * options.camera_count;
        const scan_score score = score_scan(scratch_path("scans/%05d", cycle).text, &then, 0);
        print_score("cycle", score);
        assert_between(score.surface_mm, 0, statue.surface_mm + 0.04);
    }
    const lk_scan first = read_scan(scratch_path("scans/00000").text),
                  last = read_scan(scratch_path("scans/00002").text);
    assert_memory_equal(&first.views[1].camera, &last.views[1].camera, sizeof(lk_camera));
    assert_near(last.views[1].epipolar_error_px, 2, 0.15);
    json_decref(manifest);
    // The earlier performance might have had that cycle.
    assert_fails(lk_reconstruct_performance(&manifest, scratch_path("scans").text, &session.take, &settings,
                                            &lk_one_thread, &err),
                 LK_BAD_INPUT, &err, damaged->path);
    assert_true(path_exists(scratch_path("scans/00002").text));
    session_free(&session);
}

static int make_bust(void **state) {
    (void)state;
    lk_bust_options options = lk_bust_defaults();
    options.subdivisions = 0, options.map_size = 768;
    lk_error err;
    return lk_bust_create(&bust, &options, &(lk_job){.threads = 1}, &err);
}

static int free_bust(void **state) {
    (void)state;
    lk_asset_free(&bust);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_still_subject_and_sound_cameras_are_left_alone), // first: the rest compare with it
        cmocka_unit_test(a_drifting_head_with_a_turning_filter),
        cmocka_unit_test(a_small_move_toward_the_cameras),
        cmocka_unit_test(a_changing_expression_with_makeup_dots),
        cmocka_unit_test(a_knocked_camera_is_measured_and_corrected),
        cmocka_unit_test(a_rolled_camera_is_corrected_and_one_far_out_refused),
        cmocka_unit_test(cameras_match_without_a_projector),
        cmocka_unit_test(cameras_too_far_apart_to_match_give_a_relief),
        cmocka_unit_test(a_draft_is_coarse_but_lies_on_the_cameras_grid),
        cmocka_unit_test(a_performance_gives_a_scan_for_each_sound_cycle),
    };
    return cmocka_run_group_tests(tests, make_bust, free_bust);
}
