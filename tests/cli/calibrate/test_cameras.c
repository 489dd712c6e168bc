// likeness calibrate cameras, import and export, as a user meets them.
#include "core/file.h"
#include "core/image/album.h"

#include "tests/support/documents.h"
#include "tests/support/program.h"
#include "tests/support/studio.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define expect_cameras(status, ...)                                                                          \
    expect_likeness(status, "calibrate", "cameras", "--threads=1", __VA_ARGS__)

static lk_rig read_rig(const char *path) {
    lk_rig rig;
    lk_error err;
    assert_ok(lk_rig_read(&rig, path, &err), &err);
    return rig;
}

static double baseline_mm(const lk_rig *rig) {
    return lk_length(lk_sub(lk_camera_lens(&rig->cameras[0].camera).eye_mm,
                            lk_camera_lens(&rig->cameras[1].camera).eye_mm));
}

static void link_real_photographs(void) {
    char real[PATH_MAX];
    lk_album album;
    lk_error err;
    assert_non_null(realpath(shared_path("data/calib-opencv").text, real));
    assert_ok(lk_album_list(&album, real, &err), &err);
    for (int i = 0; i < album.count; i++) {
        const char *name = basename(album.paths[i]);
        assert_int_equal(
            symlink(album.paths[i], scratch_path("%s/%s", name[0] == 'l' ? "left" : "right", name).text), 0);
    }
    lk_album_free(&album);
}

static void opencvs_stereo_photographs_are_calibrated(void **state) {
    (void)state;
    link_real_photographs();
    const test_path path = scratch_path("real/rig.json"), left = scratch_path("left"),
                    right = scratch_path("right");
    program_outcome ran =
        expect_cameras(1, "--board=9x7", "--square=25", "-o", path.text, left.text, right.text);
    assert_contains(ran.errors, "9x7 board is found in 0 of 13");
    assert_int_equal(count_entries(scratch_path("real").text), 0);

    ran = expect_cameras(0, "--board", "9x6", "--square", "25", "-o", path.text, left.text, right.text,
                         "--json");
    json_t *result = json_loads(ran.output, 0, NULL);
    double rms_px, flawless_rms_px;
    int corners;
    assert_int_equal(json_unpack(result, "{sF sF si}", "rms_px", &rms_px, "flawless_rms_px", &flawless_rms_px,
                                 "corners", &corners),
                     0);
    json_decref(result);
    assert_int_equal(corners, 26 * 54);
    assert_between(rms_px, 0.05, flawless_rms_px);
    assert_between(flawless_rms_px, 0.1, 0.2);
    assert_true(!strstr(ran.output, "unpaired") && !strstr(ran.output, "left_out"));
    lk_rig rig = read_rig(path.text);
    assert_near(baseline_mm(&rig), 83.2, 0.5);
    assert_near(rig.cameras[0].camera.focal_px[0], 533, 3); // OpenCV's own figure
    assert_true(rig.state == LK_RIG_UNTIED && !strcmp(rig.cameras[1].name, "right"));
    lk_rig_free(&rig);
}

// Lengths near the true origin, by where the two solved cameras' rays to their ends come nearest.
static double length_error(const lk_rig *solved, const lk_rig *truth, lk_vec3 half_mm) {
    lk_vec3 ends[2];
    for (int end = 0; end < 2; end++) {
        lk_vec3 eyes[2], rays[2];
        for (int c = 0; c < 2; c++) {
            const lk_lens true_lens = lk_camera_lens(&truth->cameras[c].camera),
                          lens = lk_camera_lens(&solved->cameras[c].camera);
            const lk_vec3 at = lk_lens_project(&true_lens, lk_scale(half_mm, end ? 1 : -1));
            eyes[c] = lens.eye_mm, rays[c] = lk_lens_ray(&lens, at.x, at.y);
        }
        const lk_vec3 across = lk_cross(lk_cross(rays[0], rays[1]), rays[1]);
        ends[end] = lk_add_scaled(eyes[0], rays[0],
                                  lk_dot(lk_sub(eyes[1], eyes[0]), across) / lk_dot(rays[0], across));
    }
    return lk_length(lk_sub(ends[1], ends[0])) / (2 * lk_length(half_mm)) - 1;
}

static void check_virtual_take(const char *board, const char *square_mm, const char *length) {
    char keys[400];
    (void)snprintf(keys, sizeof keys,
                   "\"width\": 400, \"height\": 600, \"board\": {\"pattern\": \"%s\", \"square_mm\": %s},"
                   " \"errors\": {\"lens\": 0.03, \"pose_deg\": 1, \"lateral_color\": 0.001}",
                   board, square_mm);
    const test_path stage = write_small_stage("banks", keys), session = scratch_path("session-%s", square_mm);
    const test_path take = scratch_path("session-%s/takes/board", square_mm),
                    path = scratch_path("session-%s/rig.json", square_mm);
    expect_likeness(0, "capture", session.text, "board", "--stage", stage.text, "--sequence=board",
                    "--repeat=12", "--threads=1");
    assert_contains(expect_cameras(0, "--board", board, "--length", length, take.text).output, "rms_px 0.0");
    assert_true(path_exists(scratch_path("session-%s/calibration/cameras.png", square_mm).text));
    test_studio studio;
    test_studio_open(&studio, stage.text, "board", NULL);
    const lk_rig *truth = lk_studio_true_rig(studio.studio);
    lk_rig rig = read_rig(path.text);
    for (int axis = 0; axis < 3; axis++) {
        const double error =
            length_error(&rig, truth, (lk_vec3){60 * (axis == 0), 60 * (axis == 1), 60 * (axis == 2)});
        print_message("%s: a length along axis %d is off by %.4f%%\n", board, axis, 100 * error);
        assert_near(error, 0, 2e-4);
    }
    for (int i = 0; i < 4; i++) {
        const float found = rig.cameras[i / 2].lateral_color[i % 2],
                    real = truth->cameras[i / 2].lateral_color[i % 2];
        print_message("%s: lateral colour %.5f is found as %.5f\n", board, real, found);
        assert_near(found, real, 2e-4); // 0.07 px at the corners
    }
    assert_true(rig.cameras[0].has_raw_origin);
    lk_rig_free(&rig);
    test_studio_close(&studio);
}

static void a_virtual_take_updates_its_sessions_rig(void **state) {
    (void)state;
    check_virtual_take("9x6", "18", "144");
    check_virtual_take("tags:4x3", "30", "147");
}

static void a_refused_solve_leaves_the_rig_alone(void **state) {
    (void)state;
    const test_path stage = write_small_stage("banks", "\"width\": 240, \"height\": 360"),
                    session = scratch_path("few");
    const test_path path = scratch_path("few/rig.json"), take = scratch_path("few/takes/board");
    expect_likeness(0, "capture", session.text, "board", "--stage", stage.text, "--sequence=board",
                    "--repeat=2", "--threads=1");
    write_edited(path.text, sample_rig, "", "");
    char *before = read_bytes(path.text, NULL);
    assert_contains(expect_cameras(1, "--board=9x6", "--square=18", take.text).errors, "shoot a dozen");
    char *after = read_bytes(path.text, NULL);
    assert_string_equal(before, after);
    free(before);
    free(after);
}

static void wrong_usage_is_explained(void **state) {
    (void)state;
    assert_contains(expect_cameras(2, "--square=25", "-o", "rig.json", "left").errors, "--board is missing");
    assert_contains(expect_cameras(2, "--board=9x6", "-o", "rig.json", "left").errors,
                    "--square or --length");
    assert_contains(expect_cameras(2, "--board=9x6", "--square=25", "left").errors, "with -o FILE");
    assert_contains(expect_cameras(2, "--board=9", "--square=25", "-o", "rig.json", "left").errors,
                    "like 9x6");
    assert_contains(
        expect_cameras(2, "--board=9x6", "--square=25", "--length=250", "-o", "rig.json", "left").errors,
        "first point to its last");
    assert_contains(expect_likeness(2, "calibrate", "import", "a.yml", "-o", "rig.json", "--size=640").errors,
                    "a width and a height");
    assert_contains(expect_likeness(2, "calibrate", "export", "rig.json", "-o", "a.xml").errors, ".yml");
}

static void an_import_asks_for_the_scale(void **state) {
    (void)state;
    const test_path path = scratch_path("sample.json"), model = scratch_path("model"),
                    back = scratch_path("a/back.json");
    write_edited(path.text, sample_rig, "", "");
    expect_likeness(0, "calibrate", "export", path.text, "-o", model.text);
    assert_contains(expect_likeness(0, "calibrate", "import", model.text, "-o", back.text).output,
                    "322.988 mm");
    char *text = read_bytes(scratch_path("model/images.txt").text, NULL);
    write_text(scratch_path("model/images.txt").text, strchr(text, '\n')); // as COLMAP would write it again
    free(text);
    assert_contains(expect_likeness(1, "calibrate", "import", model.text, "-o", back.text).errors,
                    "--baseline");
    assert_contains(
        expect_likeness(1, "calibrate", "import", model.text, "-o", back.text, "--names=a").errors, "hold 2");
    expect_likeness(0, "calibrate", "import", model.text, "-o", back.text, "--baseline=100", "--names=a,b",
                    "--json");
    lk_rig rig = read_rig(back.text);
    assert_near(baseline_mm(&rig), 100, 1e-3);
    assert_true(rig.camera_count == 2 && !strcmp(rig.cameras[1].name, "b"));
    lk_rig_free(&rig);
}

static void json_can_name_a_path_that_is_not_utf8(void **state) {
    (void)state;
    const test_path path = scratch_path("plain.json"), model = scratch_path("caf\xe9.yml"),
                    back = scratch_path("caf\xe9.json");
    write_edited(path.text, sample_rig, "", "");
    assert_contains(expect_likeness(0, "calibrate", "export", path.text, "-o", model.text, "--json").output,
                    "caf?.yml");
    assert_contains(expect_likeness(0, "calibrate", "import", model.text, "-o", back.text, "--json").output,
                    "caf?.json");
    assert_contains(
        expect_likeness(0, "calibrate", "target", "-o", scratch_path("caf\xe9.svg").text, "--json").output,
        "caf?.svg");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(opencvs_stereo_photographs_are_calibrated),
                                       cmocka_unit_test(a_virtual_take_updates_its_sessions_rig),
                                       cmocka_unit_test(a_refused_solve_leaves_the_rig_alone),
                                       cmocka_unit_test(wrong_usage_is_explained),
                                       cmocka_unit_test(json_can_name_a_path_that_is_not_utf8),
                                       cmocka_unit_test(an_import_asks_for_the_scale)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
