// Each folder here holds files as a release wrote them. They are never changed, and must always open.
#include "core/formats/animation.h"
#include "core/formats/scan.h"
#include "core/look.h"
#include "tests/support/support.h"

static lk_error err;

static void an_actor_of_the_first_release_poses_and_shows_its_maps(void **state) {
    (void)state;
    lk_look *look;
    lk_animation animation;
    lk_actor_pose pose;
    lk_guise guise;
    assert_ok(lk_look_open(&look, "tests/stored/0.1.0/actor", 0, &lk_one_thread, &err), &err);
    assert_ok(lk_animation_read(&animation, "tests/stored/0.1.0/animation.csv", &look->actor, 24, &err),
              &err);
    lk_animation_at(&pose, &animation, 0.5);
    assert_near(pose.turns_deg[LK_JOINT_HEAD].y, 10, 1e-5);
    assert_ok(lk_guise_create(&guise, look, &pose, &lk_one_thread, &err), &err);
    assert_near(lk_length(lk_sub(guise.positions_mm[0], (lk_vec3){-79.375f, -105, 5})), 0, 1e-4);
    assert_near(lk_look_at(look, &guise, 0, 0.3f, 0.3f, true).albedo.x, 0.7, 0.002);
    lk_guise_free(&guise);
    lk_animation_free(&animation);
    lk_look_free(look);
}

static void a_scan_of_the_first_release_gives_its_cameras(void **state) {
    (void)state;
    static lk_scan scan;
    assert_ok(lk_scan_read(&scan, "tests/stored/0.1.0/scan", &err), &err);
    assert_int_equal(scan.view_count, 3);
    assert_int_equal(scan.views[0].camera.height, 1160);
    assert_true(scan.surface == LK_SURFACE_EMBOSSED && scan.views[2].has_map[LK_MAP_NORMAL_SPECULAR]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_actor_of_the_first_release_poses_and_shows_its_maps),
        cmocka_unit_test(a_scan_of_the_first_release_gives_its_cameras)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
