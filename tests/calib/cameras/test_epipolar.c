#include "calib/cameras/epipolar.h"

#include "tests/support/support.h"

enum { POINTS = 300 };

static void a_knock_is_undone_despite_wrong_matches(void **state) {
    (void)state;
    const lk_camera fixed = lk_camera_look_at((lk_vec3){-150, 0, 1100}, (lk_vec3){0}, 1200, 1800, 7000);
    const lk_camera sound = lk_camera_look_at((lk_vec3){150, 0, 1100}, (lk_vec3){0}, 1200, 1800, 7000);
    lk_camera stated = lk_camera_look_at((lk_vec3){150, 0, 1100}, (lk_vec3){0, 0.5f, 0}, 1200, 1800, 7000);
    const lk_lens lens = lk_camera_lens(&fixed), sound_lens = lk_camera_lens(&sound);
    lk_epipolar_match matches[POINTS];
    lk_vec3 points_mm[POINTS];
    test_random random = {4};
    for (int i = 0; i < POINTS; i++) {
        points_mm[i] = (lk_vec3){random_between(&random, -70, 70), random_between(&random, -110, 110),
                                 random_between(&random, 0, 90)};
        const lk_vec3 a = lk_lens_project(&lens, points_mm[i]),
                      b = lk_lens_project(&sound_lens, points_mm[i]);
        const float noise_px = i % 8 ? 0.05f * random_normal(&random) : random_between(&random, 0, 6);
        matches[i] = (lk_epipolar_match){{a.x, a.y}, {b.x, b.y + noise_px}, a.z + random_normal(&random), 1};
    }
    lk_epipolar_result result;
    lk_error err;
    assert_ok(lk_epipolar_correct(&stated, &result, &fixed, matches, POINTS, &err), &err);
    assert_near(result.error_px, 0.5 * 7000 / 1110, 0.03);
    assert_near(result.uncertainty_px, 0.05 * sqrt(3.0 / POINTS), 0.002);
    const lk_lens corrected = lk_camera_lens(&stated);
    for (int i = 0; i < POINTS; i++) {
        const lk_vec3 apart =
            lk_sub(lk_lens_project(&corrected, points_mm[i]), lk_lens_project(&sound_lens, points_mm[i]));
        assert_between(hypotf(apart.x, apart.y), 0, 0.04); // along the lines too, so depth is unchanged
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_knock_is_undone_despite_wrong_matches)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
