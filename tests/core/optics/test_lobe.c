#include "core/optics/lobe.h"
#include "tests/support/support.h"

static const lk_vec3 up = {0, 0, 1};

static lk_vec3 direction(double polar_rad, double azimuth_rad) {
    return (lk_vec3){(float)(sin(polar_rad) * cos(azimuth_rad)), (float)(sin(polar_rad) * sin(azimuth_rad)),
                     (float)cos(polar_rad)};
}

static void fresnel_runs_from_the_reflectance_to_one(void **state) {
    (void)state;
    assert_near(LK_SKIN_REFLECTANCE, pow(0.4 / 2.4, 2), 0.0005);
    assert_near(lk_fresnel(0.04f, 1), 0.04, 1e-7);
    assert_near(lk_fresnel(0.04f, 0.5f), 0.04 + 0.96 / 32, 1e-7);
    assert_near(lk_fresnel(0.04f, 0), 1, 1e-7);
}

static double smith_lambda(double cosine, double alpha) {
    return (sqrt(1 + pow(alpha * tan(acos(cosine)), 2)) - 1) / 2;
}

// D G F / (4 nv), with D and G in the tangent forms of Heitz, "Understanding the masking-shadowing function".
static void the_lobe_is_the_microfacet_formula(void **state) {
    (void)state;
    test_random random = {1};
    for (int i = 0; i < 1000; i++) {
        const lk_vec3 eye = direction(random_between(&random, 0, 1.4f), 0);
        const lk_vec3 light = direction(random_between(&random, 0, 1.5f), random_between(&random, 0, 6.28f));
        const lk_vec3 half = lk_unit(lk_add(eye, light));
        const double alpha = random_between(&random, 0.1f, 0.9f);
        const double slope2 = (pow(half.x, 2) + pow(half.y, 2)) / pow(half.z, 2);
        const double d = 1 / (M_PI * pow(alpha, 2) * pow(half.z, 4) * pow(1 + slope2 / pow(alpha, 2), 2));
        const double g = 1 / (1 + smith_lambda(eye.z, alpha) + smith_lambda(light.z, alpha));
        const double f = 1 + (1 / 0.028 - 1) * pow(1 - lk_dot(eye, half), 5);
        assert_near(lk_specular_lobe(up, eye, light, (float)alpha) / (d * g * f / (4 * eye.z)), 1, 1e-3);
    }
}

// The share of an even sky that the lobe returns, for a reflectance of 1.
static double albedo(double view_rad, float roughness) {
    enum { STEPS = 200 };
    const double step_rad = M_PI / STEPS;
    double sum = 0;
    for (int ring = 0; ring < STEPS; ring++)
        for (int around = 0; around < 2 * STEPS; around++) {
            const double polar_rad = (ring + 0.5) * step_rad;
            sum += lk_specular_lobe(up, direction(view_rad, 0), direction(polar_rad, around * step_rad),
                                    roughness) *
                   sin(polar_rad) * step_rad * step_rad;
        }
    return sum;
}

static void the_lobe_conserves_energy(void **state) {
    (void)state;
    assert_near(albedo(0, 0.08f), 1, 0.012);                   // nearly a mirror
    assert_near(albedo(0, 1), 1 - log(2), 0.002);              // the closed form at alpha 1
    assert_near(albedo(M_PI / 3, 0.05f), 0.0584 / 0.028, 0.1); // a mirror's Fresnel gain at 60 degrees
    for (int step = 0; step <= 9; step++) assert_between(albedo(step * M_PI / 18, 0.3f) * 0.028, 0.02, 1);
}

static void no_light_comes_from_below_and_no_direction_gives_nan(void **state) {
    (void)state;
    const lk_vec3 side = {1, 0, 0}, down = {0, 0, -1};
    assert_near(lk_specular_lobe(up, up, direction(1.6, 0), 0.3f), 0, 0);
    assert_near(lk_specular_lobe(up, up, down, 0.3f), 0, 0);
    assert_near(lk_specular_lobe(up, side, lk_scale(side, -1), 0.3f), 0, 0);
    assert_true(isfinite(lk_specular_lobe(up, down, up, 0.3f)));
    assert_near(lk_specular_lobe((lk_vec3){0}, up, up, 0.3f), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fresnel_runs_from_the_reflectance_to_one),
        cmocka_unit_test(the_lobe_is_the_microfacet_formula),
        cmocka_unit_test(the_lobe_conserves_energy),
        cmocka_unit_test(no_light_comes_from_below_and_no_direction_gives_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
