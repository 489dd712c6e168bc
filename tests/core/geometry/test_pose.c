#include "core/geometry/pose.h"
#include "tests/support/support.h"

static void assert_same(lk_pose a, lk_pose b) {
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) assert_near(a.rotation[i][j], b.rotation[i][j], 1e-12);
        assert_near(a.translation_mm[i], b.translation_mm[i], 1e-9);
    }
}

static void turns_are_right_handed(void **state) {
    (void)state;
    assert_same(lk_pose_from_turn((const double[]){0, 0, M_PI / 2}),
                (lk_pose){{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}}, {0}});
    assert_same(lk_pose_from_quaternion((const double[]){2, 2, 2, 2}),
                (lk_pose){{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}, {0}});
    assert_same(lk_pose_from_turn((const double[3]){0}), lk_pose_identity);
}

// Half turns, where w is 0, are the usual case for a camera.
static void poses_survive_round_trips(void **state) {
    (void)state;
    test_random random = {1};
    for (int trial = 0; trial < 100; trial++) {
        double quaternion[4], from[3][3], to[3][3];
        for (int i = 0; i < 4; i++) quaternion[i] = i == 0 && trial % 2 ? 0 : random_normal(&random);
        lk_pose pose = lk_pose_from_quaternion(quaternion);
        lk_pose_quaternion(quaternion, &pose);
        assert_true(quaternion[0] >= 0);
        assert_same(lk_pose_from_quaternion(quaternion), pose);
        for (int i = 0; i < 3; i++) pose.translation_mm[i] = 100 * random_normal(&random);
        assert_same(lk_pose_compose(pose, lk_pose_inverse(pose)), lk_pose_identity);
        for (int i = 0; i < 3; i++) {
            for (int j = 0; j < 3; j++) from[i][j] = 100 * (i == j) + 10 * random_normal(&random);
            lk_pose_apply(to[i], &pose, from[i]);
        }
        assert_same(lk_pose_align(to[0], from[0], 3), pose);
    }
}

static void a_fit_heeds_weights_and_finds_a_size(void **state) {
    (void)state;
    test_random random = {2};
    lk_pose pose = lk_pose_from_turn((const double[]){0.6, -0.8, 0});
    pose.translation_mm[2] = 40;
    lk_vec3 from[20], to[20];
    float weights[20];
    for (int i = 0; i < 20; i++) {
        from[i] = lk_scale(lk_sphere_point(i, 30), 80);
        weights[i] = i % 4 ? 1 + (float)i : 0;
        to[i] = lk_pose_point(&pose, lk_scale(from[i], 1.25f));
        if (weights[i] == 0) to[i].x += 50 * (float)random_normal(&random);
    }
    double scale;
    const lk_pose found = lk_pose_fit(&scale, to, from, weights, 20);
    assert_near(scale, 1.25, 1e-6);
    assert_near(lk_pose_angle_rad(&found), 1, 1e-6);
    assert_near(lk_length(lk_sub(lk_pose_point(&found, lk_scale(from[1], 1.25f)), to[1])), 0, 1e-4);
    assert_same(lk_pose_fit(NULL, to, from, weights, 1), lk_pose_identity);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(turns_are_right_handed),
                                       cmocka_unit_test(poses_survive_round_trips),
                                       cmocka_unit_test(a_fit_heeds_weights_and_finds_a_size)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
