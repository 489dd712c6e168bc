#include "calib/cameras/install.h"
#include "core/geometry/pose.h"
#include "tests/support/documents.h"

#include <stdlib.h>
#include <string.h>

// The sample rig's cameras as a new solve would give them: bare, in another frame and in another order.
static void solve_again(lk_rig_camera out[2], const char *path) {
    lk_rig rig;
    lk_error err;
    assert_ok(lk_rig_read(&rig, path, &err), &err);
    lk_pose stage_from_new = lk_pose_from_turn((const double[]){0.3, -2, 1});
    stage_from_new.translation_mm[1] = 500;
    for (int c = 0; c < 2; c++) {
        out[!c] = (lk_rig_camera){.camera = rig.cameras[c].camera, .lateral_color = {1e-3f}};
        memcpy(out[!c].name, rig.cameras[c].name, LK_NAME_BYTES);
        lk_pose_set_camera(&out[!c].camera,
                           lk_pose_compose(lk_pose_of_camera(&out[!c].camera), stage_from_new));
    }
    lk_rig_free(&rig);
}

// Gives the rig as it is read afterwards.
static lk_rig install(lk_install_result *result, const char *path, const lk_rig_camera *cameras, int count,
                      bool measured) {
    lk_rig rig;
    lk_error err;
    assert_ok(lk_install_open(&rig, path, cameras, count, &err), &err);
    assert_ok(lk_install_cameras(result, &rig, path, cameras, count, measured, &err), &err);
    lk_rig_free(&rig);
    assert_ok(lk_rig_read(&rig, path, &err), &err);
    assert_int_equal(rig.state, LK_RIG_UNTIED);
    return rig;
}

static void a_tied_rig_keeps_its_frame_and_its_other_parts(void **state) {
    (void)state;
    const test_path path = scratch_path("rig.json");
    write_edited(path.text, sample_rig, "'raw_origin'", "'serial': 'A17', 'raw_origin'");
    lk_rig_camera cameras[2];
    lk_install_result result;
    for (int measured = 0; measured < 2; measured++) {
        solve_again(cameras, path.text);
        lk_rig rig = install(&result, path.text, cameras, 2, measured);
        const lk_rig_camera *left = &rig.cameras[!measured];
        assert_true(result.aligned && result.moved_mm < 0.01 && rig.light_count == 4 &&
                    left->has_color_matrix);
        assert_near(rig.lights[0].intensity[2], 0.8f, 0);
        assert_near(left->camera.translation_mm[1], 2, 0.01);
        assert_near(left->camera.rotation[1][1], -1, 1e-6);
        assert_true(left->has_raw_origin == !measured && (left->lateral_color[0] != 0) == measured);
        lk_rig_free(&rig);
    }
    char *text = read_bytes(path.text, NULL);
    assert_contains(text, "A17");
    free(text);

    cameras[0].camera.translation_mm[1] += 10;
    lk_rig rig = install(&result, path.text, cameras, 2, true);
    assert_between(result.moved_mm, 2, 10);
    lk_rig_free(&rig);
    cameras[0].camera.width = 128;
    rig = install(&result, path.text, cameras, 2, true);
    assert_false(rig.cameras[0].has_color_matrix); // it is not the camera that it was
    lk_rig_free(&rig);
}

static void nothing_of_worth_is_lost(void **state) {
    (void)state;
    const test_path path = scratch_path("other.json");
    write_edited(path.text, sample_rig, "", "");
    lk_rig_camera cameras[2];
    lk_install_result result;
    lk_rig rig;
    lk_error err;
    solve_again(cameras, path.text);
    assert_fails(lk_install_open(&rig, path.text, cameras, 1, &err), LK_BAD_INPUT, &err, "other.json",
                 "camera left");
    write_text(path.text, "{\"mine\": 1}");
    assert_fails(lk_install_open(&rig, path.text, cameras, 2, &err), LK_BAD_INPUT, &err, "other.json");

    const test_path bare = scratch_path("bare.json");
    for (int count = 2; count > 0; count--) {
        rig = install(&result, bare.text, cameras, count, true);
        assert_true(rig.camera_count == count && rig.lights_assumed && !result.aligned &&
                    result.dropped == 2 - count);
        lk_rig_free(&rig);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_tied_rig_keeps_its_frame_and_its_other_parts),
                                       cmocka_unit_test(nothing_of_worth_is_lost)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
