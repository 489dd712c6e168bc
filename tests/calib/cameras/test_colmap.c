#include "calib/cameras/colmap.h"
#include "tests/support/board_shoot.h"
#include "tests/support/documents.h"

#include <stdlib.h>

static lk_exchange exchange;

static const char cameras[] = "# Camera list\r\n"
                              "7 SIMPLE_RADIAL 640 480 500 320 240 -0.1\r\n"
                              "9 OPENCV_FISHEYE 640 480 500 500 320 240 0 0 0 0\r\n"
                              "2 FULL_OPENCV 800 600 700 710 400.5 300.5 0.1 0.2 0.3 0.4 0.5 0 0 0\r\n";
static const char images[] = "# Image list\n"
                             "5 0.70710678118654752 0 0.70710678118654752 0 0 0 2 7 shots/side view.JPG\n"
                             "\n"
                             "3 1 0 0 0 0.1 0.2 3 2 shots/front.JPG\r"
                             "12.5 20.5 -1 30 40 17\n";

static lk_status read_model(const char *path, lk_error *err) {
    const lk_status status = lk_colmap_read(&exchange, path, err);
    for (int c = 0; !status && c < exchange.count; c++)
        assert_true(exchange.cameras[c].camera.focal_px[0] >= 1 && exchange.cameras[c].name[0]);
    return status;
}

static void write_model(void) {
    write_text(scratch_path("sparse/cameras.txt").text, cameras);
    write_text(scratch_path("sparse/images.txt").text, images);
}

static void colmaps_conventions_are_followed(void **state) {
    (void)state;
    write_model();
    lk_error err;
    assert_ok(read_model(scratch_path("sparse").text, &err), &err);
    assert_true(exchange.count == 2 && !exchange.in_millimetres);
    assert_string_equal(exchange.cameras[0].name, "front");
    assert_string_equal(exchange.cameras[1].name, "side view");
    const lk_camera *front = &exchange.cameras[0].camera;
    assert_true(front->focal_px[1] == 710 && front->centre_px[0] == 400 && front->height == 600);
    for (int i = 0; i < 5; i++) assert_near(front->distortion[i], 0.1 * (i + 1), 1e-12);
    // A quarter turn about y takes (x, y, z) to (z, y, -x), so this point is at (0.2, 0, 1) in the camera.
    double at[2];
    project_exactly(at, &exchange.cameras[1].camera, (const double[]){1, 0, 0.2});
    assert_near(at[0], 500 * 0.2 * (1 - 0.1 * 0.04) + 319.5, 1e-9);
    assert_near(at[1], 239.5, 1e-9);

    write_edited(scratch_path("sparse/images.txt").text, images, "shots/front", "rig\\a\\front");
    assert_ok(read_model(scratch_path("sparse/images.txt").text, &err), &err);
    assert_string_equal(exchange.cameras[0].name, "a");
    assert_string_equal(exchange.cameras[1].name, "shots");
}

static void bad_models_are_refused_by_line(void **state) {
    (void)state;
    const int rounds = getenv("LIKENESS_TEST_FULL") ? 50000 : 300;
    const spoiling of_cameras[] = {{"SIMPLE_RADIAL", "THIN_PRISM_FISHEYE", "line 2", "THIN_PRISM_FISHEYE"},
                                   {"0.5 0 0", "0.5 0 1", "line 4", "k4, k5 and k6"},
                                   {" -0.1", "", "line 2", "4 parameters"},
                                   {" -0.1", " -0.1 0", "line 2", "4 parameters"},
                                   {"640 480 500 320", "1e300 480 500 320", "line 2", "WIDTH"},
                                   {"9 OPENCV_", "7 OPENCV_", "line 3", "repeats"},
                                   {"2 FULL", "4 FULL", "no camera 2", "front.JPG"}};
    const spoiling of_images[] = {{"JPG\n\n", "JPG\n", "line 3", "two lines"},
                                  {"3 1 0", "3 0 0", "line 4", "unit quaternion"},
                                  {"0.1 0.2", "nan 0.2", "line 4", "expected"},
                                  {"0.1 0.2", "1e200 0.2", "camera front", "t[0]"},
                                  {"front", "Side View", "second camera", "side view"}};
    const test_path lenses = scratch_path("sparse/cameras.txt"), poses = scratch_path("sparse/images.txt");
    write_model();
    assert_refusals(read_model, lenses.text, cameras, of_cameras, sizeof of_cameras / sizeof *of_cameras);
    write_model();
    assert_refusals(read_model, poses.text, images, of_images, sizeof of_images / sizeof *of_images);
    for (int i = 0; i < 2; i++) {
        write_model();
        fuzz_file(read_model, i ? poses.text : lenses.text, rounds);
    }
    lk_error err;
    write_text(scratch_path("binary/cameras.bin").text, "");
    assert_fails(read_model(scratch_path("binary").text, &err), LK_BAD_INPUT, &err, "model_converter");
}

static void a_rig_comes_back_as_it_went(void **state) {
    (void)state;
    const test_path folder = scratch_path("model"), rig_path = scratch_path("rig.json");
    lk_rig rig;
    lk_error err;
    write_edited(rig_path.text, sample_rig, "", "");
    assert_ok(lk_rig_read(&rig, rig_path.text, &err), &err);
    for (int round = 0; round < 2; round++) assert_ok(lk_colmap_write(folder.text, &rig, &err), &err);
    char *text = read_bytes(scratch_path("model/cameras.txt").text, NULL);
    assert_contains(text, "\n1 FULL_OPENCV 64 48 900 901 32 24 ");
    assert_contains(text, "\n2 PINHOLE 64 48 800 800 30.5 20.5\n");
    assert_ok(read_model(folder.text, &err), &err);
    assert_true(exchange.in_millimetres && exchange.count == 2);
    for (int c = 0; c < 2; c++) {
        double before[2], after[2];
        project_exactly(before, &rig.cameras[c].camera, (const double[]){30, -20, 10});
        project_exactly(after, &exchange.cameras[c].camera, (const double[]){30, -20, 10});
        assert_near(hypot(after[0] - before[0], after[1] - before[1]), 0, 1e-9);
        assert_string_equal(exchange.cameras[c].name, rig.cameras[c].name);
    }
    write_model();
    assert_fails(lk_colmap_write(scratch_path("sparse").text, &rig, &err), LK_BAD_INPUT, &err, "sparse");
    free(text);
    lk_rig_free(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(colmaps_conventions_are_followed),
                                       cmocka_unit_test(bad_models_are_refused_by_line),
                                       cmocka_unit_test(a_rig_comes_back_as_it_went)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
