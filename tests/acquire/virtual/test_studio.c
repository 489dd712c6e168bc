// The virtual stage as devices. The sitter is a card at the origin, whose shading has a closed form.
#include "core/image/write.h"
#include "tests/support/pictures.h"
#include "tests/support/studio.h"

#include <stdio.h>
#include <string.h>

enum { SIDE = 48 };

#define SMALL "\"width\": 48, \"height\": 48, \"aim_mm\": [0, 0, 0], \"face\": {\"subsurface\": 0}, "
#define CLEAN SMALL "\"noise\": 0, \"projector_black\": 0"
#define CLOSE CLEAN ", \"field_mm\": 20"

static float card_maps[] = {0.5f, 0.5f, 0.5f, 0.028f};
static lk_vec3 card_corners[] = {{-300, -300, 0}, {300, -290, 0}, {300, 300, 0}, {-300, 300, 0}, {0, 0, 0}};
static lk_triangle card_triangles[] = {{{0, 1, 2}}, {{0, 2, 3}}};
static lk_vec2 card_uvs[6];
static const lk_asset card = {.mesh = {4, 2, card_corners, card_triangles},
                              .uvs = card_uvs,
                              .albedo = {1, 1, 3, card_maps},
                              .specular = {1, 1, 1, card_maps + 3}};

static void open_card(test_studio *out, const char *switching, const char *keys) {
    test_studio_open(out, write_small_stage(switching, keys).text, "face", &card);
}

// As albedo, through the true rig's colour matrix.
static double green_at(const test_studio *s, int camera, const lk_image *photo, int x, int y) {
    const float *row = lk_studio_true_rig(s->studio)->cameras[camera].color_matrix[1];
    return lk_dot((lk_vec3){row[0], row[1], row[2]}, lk_image_get3(photo, lk_image_index(photo, x, y)));
}

static double measure(const test_studio *s, int camera, lk_light_state lights, const lk_image *picture) {
    lk_image photo = read_image(test_studio_shoot(s, camera, lights, picture, 0).text, NULL);
    const double green = green_at(s, camera, &photo, SIDE / 2, SIDE / 2);
    lk_image_free(&photo);
    return green;
}

static double measure_one(const test_studio *s, int light, lk_bank bank, float drive) {
    test_drives drives = all_at(0);
    lk_light_state lights = {0};
    drives.of[light] = drive, lights.drives[bank] = drives.of;
    return measure(s, 0, lights, NULL);
}

static int front_light(const lk_stage *stage) {
    int best = 0;
    for (int i = 0; i < stage->light_count; i++)
        if (stage->lights[i].position_mm.z > stage->lights[best].position_mm.z) best = i;
    return best;
}

static void every_kind_of_switching_shares_out_the_gloss(void **state) {
    (void)state;
    const test_drives full = all_at(TEST_BRIGHTNESS);
    const lk_light_state plain = {.drives = {full.of}}, turned = {.drives = {full.of}, .parallel = true};
    test_studio s;
    open_card(&s, "banks", CLOSE ", \"leak\": 0");
    assert_true(lk_studio_is_exact(s.studio));
    assert_near(measure(&s, 0, plain, NULL), 0.5, 0.002);
    const double gloss = measure(&s, 1, (lk_light_state){.drives = {NULL, full.of}}, NULL) - 0.5;
    assert_between(gloss, 0.04, 0.06); // nearly all of 0.028, against half of the diffuse light
    const test_drives half = all_at(TEST_BRIGHTNESS / 2);
    assert_near(measure(&s, 1, (lk_light_state){.drives = {half.of, half.of}}, NULL), 0.5 + gloss / 2, 0.002);
    test_studio_close(&s);

    const struct {
        const char *switching;
        int camera;
        double plain, turned; // shares of the gloss
    } cases[] = {{"none", 1, 0.5, 0.5},    {"fixed", 0, 0.1, 0.1},   {"fixed", 1, 0.9, 0.9},
                 {"rotator", 1, 0.1, 0.9}, {"shutter", 1, 0.1, 0.9}, {"banks", 1, 0.1, 0.1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        open_card(&s, cases[i].switching, CLOSE ", \"leak\": 0.1");
        assert_near(measure(&s, cases[i].camera, plain, NULL), 0.5 + cases[i].plain * gloss, 0.002);
        assert_near(measure(&s, cases[i].camera, turned, NULL), 0.5 + cases[i].turned * gloss, 0.002);
        test_studio_close(&s);
    }
}

static void each_colour_has_its_own_leak(void **state) {
    (void)state;
    const test_drives full = all_at(TEST_BRIGHTNESS);
    test_studio s;
    lk_image photos[3];
    open_card(&s, "banks", CLOSE ", \"leak\": 0");
    photos[0] =
        read_image(test_studio_shoot(&s, 0, (lk_light_state){.drives = {full.of}}, NULL, 0).text, NULL);
    photos[1] =
        read_image(test_studio_shoot(&s, 0, (lk_light_state){.drives = {NULL, full.of}}, NULL, 0).text, NULL);
    test_studio_close(&s);
    open_card(&s, "banks", CLOSE ", \"leak\": [0.1, 0.2, 0.4]");
    photos[2] =
        read_image(test_studio_shoot(&s, 0, (lk_light_state){.drives = {full.of}}, NULL, 0).text, NULL);
    test_studio_close(&s);
    for (int c = 0; c < 3; c++) {
        const double matte = plane_mean(&photos[0], c);
        assert_near((plane_mean(&photos[2], c) - matte) / (plane_mean(&photos[1], c) - matte), 0.1 * (1 << c),
                    0.005);
    }
    for (int i = 0; i < 3; i++) lk_image_free(&photos[i]);
}

static void the_projector_has_gamma_and_a_black_level(void **state) {
    (void)state;
    float stripes[3][400], upright[3][300];
    for (int i = 0; i < 3 * 400; i++) stripes[i / 400][i % 400] = i % 400 < 200 ? 1 : 0.5f;
    for (int i = 0; i < 3 * 300; i++) upright[i / 300][i % 300] = 1;
    test_studio s;
    open_card(&s, "banks",
              SMALL "\"noise\": 0, \"field_mm\": 20, \"projector_black\": 0.1, \"projector_gamma\": 2");
    const double white = measure(&s, 0, (lk_light_state){0}, &(lk_image){1, 300, 3, upright[0]});
    assert_between(white, 0.35, 0.45);
    assert_near(measure(&s, 0, (lk_light_state){0}, NULL) / white, 0.1, 0.002);
    lk_image photo = read_image(
        test_studio_shoot(&s, 0, (lk_light_state){0}, &(lk_image){400, 1, 3, stripes[0]}, 0).text, NULL);
    assert_near(green_at(&s, 0, &photo, 10, 24) / white, 1, 0.01);
    assert_near(green_at(&s, 0, &photo, 38, 24) / white, 0.1 + 0.9 * 0.25, 0.01);
    lk_image_free(&photo);
    lk_error err;
    assert_fails(lk_studio_photograph(s.studio, scratch_path("no.dng").text, 0, &(lk_light_state){0},
                                      &(lk_image){300, 1, 3, upright[0]}, 0, &err),
                 LK_BAD_INPUT, &err, "small-stage.json", "400x300", "300x1");
    test_studio_close(&s);
}

static void room_light_is_added_once(void **state) {
    (void)state;
    const test_drives dim = all_at(TEST_BRIGHTNESS / 4);
    const lk_light_state both = {.drives = {dim.of, dim.of}};
    test_studio s;
    open_card(&s, "banks", CLOSE);
    const double lit = measure(&s, 0, both, NULL);
    assert_near(measure(&s, 0, (lk_light_state){0}, NULL), 0, 0.001);
    test_studio_close(&s);
    open_card(&s, "banks", CLOSE ", \"room_light\": 0.2");
    const double dark = measure(&s, 0, (lk_light_state){0}, NULL);
    assert_between(dark, 0.05, 0.15);
    assert_near(measure(&s, 0, both, NULL), lit + dark, 0.001);
    test_studio_close(&s);
}

static void photographs_show_the_hidden_errors_of_the_true_rig(void **state) {
    (void)state;
    test_studio s;
    open_card(&s, "banks",
              CLOSE ", \"leak\": 0, \"errors\": {\"position_mm\": 10, \"gain\": 0.1, \"color\": 0.03,"
                    " \"droop\": 0.3, \"dead\": [1], \"weak\": [2], \"swapped\": [[3, 40]]}");
    assert_false(lk_studio_is_exact(s.studio));
    const lk_rig *rig = lk_studio_true_rig(s.studio);
    double full = 0, squares = 0, shares[42];
    for (int i = 0; i < 42; i++) {
        const lk_vec3 at_mm = rig->lights[i].position_mm;
        const int wired = i == 3 ? 40 : i == 40 ? 3 : i;
        assert_near(lk_length(lk_sub(at_mm, s.stage.lights[wired].position_mm)), 10, 0.01);
        shares[i] = rig->lights[i].intensity[1] * fmax(at_mm.z, 0) / pow(lk_length(at_mm), 3);
        full += shares[i], squares += i == 1 || i == 2 ? 0 : pow(rig->lights[i].intensity[1] - 1, 2);
    }
    assert_between(sqrt(squares / 40), 0.07, 0.14);
    assert_near(rig->lights[1].intensity[1], 0, 0);
    assert_between(rig->lights[2].intensity[1], 0.25, 0.55);
    for (int i = 0; i < 42; i++) {
        const float *point = rig->drives[i].response[i % 2 ? 11 : 8];
        assert_between(point[1] / point[0], 1.05, 1.35);
        assert_near(measure_one(&s, i, LK_BANK_CROSS, point[0]),
                    0.5 * shares[i] / full * point[1] / TEST_BRIGHTNESS, 0.003);
    }
    test_studio_close(&s);
}

static void the_banks_differ_by_the_true_rigs_gain(void **state) {
    (void)state;
    test_studio s;
    open_card(&s, "banks", CLOSE);
    const int light = front_light(&s.stage);
    const double even = measure_one(&s, light, LK_BANK_PARALLEL, 0.2f);
    test_studio_close(&s);
    open_card(&s, "banks", CLOSE ", \"errors\": {\"bank_gain\": 0.2}");
    const float gain = lk_studio_true_rig(s.studio)->drives[light].parallel_gain;
    assert_true(fabsf(gain - 1) > 0.02f);
    assert_near(measure_one(&s, light, LK_BANK_PARALLEL, 0.2f) / even, gain, 0.005);
    test_studio_close(&s);
}

static void a_turned_filter_leaks_by_maluss_law(void **state) {
    (void)state;
    test_studio s;
    open_card(&s, "banks",
              CLOSE ", \"leak\": 0, \"traced_polarizers\": true, \"cameras\": [{\"azimuth_deg\": 0, "
                    "\"elevation_deg\": 0}, {}]");
    const int light = front_light(&s.stage);
    const double matte = measure_one(&s, light, LK_BANK_CROSS, 0.2f);
    const double gloss = measure_one(&s, light, LK_BANK_PARALLEL, 0.2f) - matte;
    test_studio_close(&s);
    assert_true(gloss > 0.1 * matte);
    char keys[512];
    (void)snprintf(keys, sizeof keys,
                   CLOSE ", \"leak\": 0, \"cameras\": [{\"azimuth_deg\": 0, \"elevation_deg\": 0}, {}],"
                         " \"errors\": {\"turned\": [{\"light\": %d, \"by_deg\": 30}]}",
                   light);
    open_card(&s, "banks", keys);
    assert_near((measure_one(&s, light, LK_BANK_CROSS, 0.2f) - matte) / gloss, 0.25, 0.02);
    test_studio_close(&s);
}

static void vignetting_darkens_the_corners(void **state) {
    (void)state;
    const test_drives full = all_at(TEST_BRIGHTNESS);
    test_studio s;
    open_card(&s, "banks", CLOSE ", \"errors\": {\"vignetting\": 0.4}");
    lk_image photo =
        read_image(test_studio_shoot(&s, 0, (lk_light_state){.drives = {full.of}}, NULL, 0).text, NULL);
    assert_near(green_at(&s, 0, &photo, 6, 6) / green_at(&s, 0, &photo, 24, 24), 1 - 0.4 * pow(17.5 / 24, 2),
                0.01);
    lk_image_free(&photo);
    test_studio_close(&s);
}

static bool are_same_files(const char *a, const char *b) {
    size_t sizes[2];
    char *first = read_bytes(a, &sizes[0]), *second = read_bytes(b, &sizes[1]);
    const bool same = sizes[0] == sizes[1] && !memcmp(first, second, sizes[0]);
    free(first), free(second);
    return same;
}

static void the_devices_photograph_what_was_shown_at_the_trigger(void **state) {
    (void)state;
    const test_drives full = all_at(TEST_BRIGHTNESS);
    float grey[3] = {0.5f, 0.6f, 0.7f};
    const lk_image picture = {1, 1, 3, grey};
    const struct {
        lk_light_state lights;
        const lk_image *picture;
        int cycle;
    } shots[] = {{{.drives = {full.of}}, NULL, 0},
                 {{.drives = {full.of}}, NULL, 0},
                 {{.drives = {NULL, full.of}}, NULL, 1},
                 {{.parallel = false}, &picture, 2}};
    enum { SHOTS = sizeof shots / sizeof *shots };
    test_studio driven, direct;
    const test_path stage = write_small_stage("banks", "\"width\": 48, \"height\": 48");
    test_studio_open(&driven, stage.text, "board", NULL);
    test_studio_open(&direct, stage.text, "board", NULL);
    lk_devices devices;
    lk_error err;
    assert_ok(lk_studio_devices(&devices, driven.studio, &err), &err);
    lk_tether *camera = devices.cameras[1];
    for (int i = 0; i < SHOTS; i++) {
        lk_studio_set_cycle(driven.studio, shots[i].cycle);
        assert_ok(devices.lights->show(devices.lights, &shots[i].lights, &err), &err);
        assert_ok(devices.projector->show(devices.projector, shots[i].picture, &err), &err);
        assert_ok(camera->trigger(camera, &err), &err);
    }
    devices.lights->close(devices.lights), devices.projector->close(devices.projector);
    lk_card_file file;
    for (int i = 0; i < SHOTS; i++) {
        const test_path path = scratch_path("%d.dng", i);
        assert_ok(camera->next_file(camera, &file, 0, &err), &err);
        assert_ok(camera->download(camera, &file, path.text, &err), &err);
        assert_true(are_same_files(
            path.text,
            test_studio_shoot(&direct, 1, shots[i].lights, shots[i].picture, shots[i].cycle).text));
    }
    assert_false(are_same_files(scratch_path("0.dng").text, scratch_path("1.dng").text)); // by their noise
    assert_ok(camera->next_file(camera, &file, 0, &err), &err);
    assert_string_equal(file.name, "");
    assert_fails(
        camera->download(camera, &(lk_card_file){.name = "IMG_0005.DNG"}, scratch_path("5.dng").text, &err),
        LK_IO_FAILED, &err, "right", "IMG_0005.DNG");
    for (int i = 0; i < 2; i++) devices.cameras[i]->close(devices.cameras[i]);
    test_studio_close(&driven), test_studio_close(&direct);
}

static void cameras_may_shoot_at_once(void **state) {
    (void)state;
    const test_drives full = all_at(TEST_BRIGHTNESS);
    const lk_light_state lights = {.drives = {full.of}};
    const test_path paths[] = {scratch_path("a.dng"), scratch_path("b.dng")};
    lk_status statuses[2];
    lk_error errors[2];
    test_studio s;
    open_card(&s, "banks", SMALL "\"room_light\": 0.1");
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 2; i++)
        statuses[i] = lk_studio_photograph(s.studio, paths[i].text, i, &lights, NULL, 0, &errors[i]);
    test_studio_close(&s);
    open_card(&s, "banks", SMALL "\"room_light\": 0.1");
    for (int i = 1; i >= 0; i--) {
        assert_ok(statuses[i], &errors[i]);
        assert_true(are_same_files(paths[i].text, test_studio_shoot(&s, i, lights, NULL, 0).text));
    }
    test_studio_close(&s);
}

static void the_truth_shows_the_built_in_bust(void **state) {
    (void)state;
    test_studio s;
    test_studio_open(&s, write_small_stage("banks", "\"width\": 48, \"height\": 48").text, "face", NULL);
    lk_virtual_truth truth;
    lk_error err;
    assert_ok(lk_studio_truth(&truth, s.studio, &err), &err);
    assert_int_equal(truth.view_count, 2);
    assert_string_equal(truth.names[1], "right");
    assert_between(lk_image_row(&truth.views[1].depth_mm, 0, 24)[24], 1060, 1095); // beside the nose
    lk_virtual_truth_free(&truth);
    test_studio_close(&s);
}

static void bad_keys_are_refused_by_name(void **state) {
    (void)state;
    const char *cases[][3] = {
        {"face", "\"width\": 8", "virtual.width"},
        {"face", "\"room-light\": 0.1", "room_light"},
        {"face", "\"leak\": [0.1]", "virtual.leak"},
        {"face", "\"cameras\": [{}]", "a list of 2"},
        {"face", "\"errors\": 3", "virtual.errors"},
        {"face", "\"errors\": {\"dead\": [42]}", "0 to 41"},
        {"face", "\"errors\": {\"swapped\": [1, 2]}", "swapped[0]"},
        {"face", "\"errors\": {\"turned\": [{\"light\": 1}]}", "by_deg"},
        {"face", "\"face\": {\"skin_tone\": 2}", "skin_tone"},
        {"face", "\"face\": {\"turn_deg\": 200}", "turn_deg"},
        {"face", "\"face\": {\"mesh\": {}}", "virtual.face.mesh"},
        {"face", "\"face\": {\"mesh\": {\"file\": \"absent.obj\"}}", "absent.obj"},
        {"face", "\"face\": {\"mesh\": {\"shape\": \"box\"}}", "shape"},
        {"board", "\"board\": {\"pattern\": \"nine\"}", "virtual.board.pattern"},
        {"teapot", "", "\"teapot\"; it has face, "},
        {"board", "\"Board\": {}", "it is spelt \"board\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lk_stage stage;
        lk_studio *studio;
        lk_error err;
        assert_ok(lk_stage_read(&stage, write_small_stage("banks", cases[i][1]).text, &err), &err);
        assert_fails(lk_studio_open(&studio, &stage, cases[i][0], NULL, NULL, &lk_one_thread, &err),
                     LK_BAD_INPUT, &err, "small-stage.json", cases[i][2]);
        assert_null(studio);
        lk_stage_free(&stage);
    }
}

static void a_mesh_file_sits_with_its_maps(void **state) {
    (void)state;
    lk_error err;
    assert_ok(lk_image_write_exr(scratch_path("red.exr").text,
                                 &(lk_image){1, 1, 3, (float[]){0.5f, 0.25f, 0.125f}}, &err),
              &err);
    write_text(scratch_path("card.obj").text,
               "v -30 -29 1\nv 30 -30 1\nv 30 30 1\nv -30 30 1\nvt 0 0\nf 1/1 2/1 3/1 4/1\n");
    const test_path stage =
        write_small_stage("banks", "\"width\": 48, \"height\": 48, \"aim_mm\": [0, 0, 0], \"field_mm\": 20, "
                                   "\"face\": {\"turn_deg\": 30, \"mesh\": "
                                   "{\"file\": \"card.obj\", \"unit_mm\": 10, \"position_mm\": [0, 0, -10], "
                                   "\"maps\": {\"albedo\": \"red.exr\"}}}");
    test_studio s;
    lk_virtual_truth truth;
    test_studio_open(&s, stage.text, "face", NULL);
    assert_ok(lk_studio_truth(&truth, s.studio, &err), &err);
    const size_t middle = lk_image_index(&truth.views[0].normal, SIDE / 2, SIDE / 2);
    assert_near(lk_image_get3(&truth.views[0].normal, middle).x, 0.5, 1e-4);
    assert_near(lk_image_get3(&truth.views[0].albedo, middle).y, 0.25, 1e-4);
    assert_near(truth.views[0].depth_mm.pixels[middle], 1150, 1); // the aim point's
    lk_virtual_truth_free(&truth);
    test_studio_close(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_switching_shares_out_the_gloss),
        cmocka_unit_test(each_colour_has_its_own_leak),
        cmocka_unit_test(the_projector_has_gamma_and_a_black_level),
        cmocka_unit_test(room_light_is_added_once),
        cmocka_unit_test(a_mesh_file_sits_with_its_maps),
        cmocka_unit_test(photographs_show_the_hidden_errors_of_the_true_rig),
        cmocka_unit_test(the_banks_differ_by_the_true_rigs_gain),
        cmocka_unit_test(a_turned_filter_leaks_by_maluss_law),
        cmocka_unit_test(vignetting_darkens_the_corners),
        cmocka_unit_test(the_devices_photograph_what_was_shown_at_the_trigger),
        cmocka_unit_test(cameras_may_shoot_at_once),
        cmocka_unit_test(the_truth_shows_the_built_in_bust),
        cmocka_unit_test(bad_keys_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
