// Against Fresnel's equations in their sine and tangent form.
#include "core/optics/polarization.h"
#include "tests/support/support.h"

static void s_and_p_follow_fresnel(void **state) {
    (void)state;
    for (int degrees = 1; degrees < 88; degrees++) {
        const double in = degrees * M_PI / 180, out = asin(sin(in) / 1.4);
        const double rs = pow(sin(in - out) / sin(in + out), 2), rp = pow(tan(in - out) / tan(in + out), 2);
        const lk_vec3 to_light = {(float)sin(in), 0, (float)cos(in)}, to_eye = {-to_light.x, 0, to_light.z};
        lk_vec3 s = lk_reflected_field((lk_vec3){0, 1, 0}, to_eye, to_light);
        lk_vec3 p = lk_reflected_field((lk_vec3){to_light.z, 0, -to_light.x}, to_eye, to_light);
        assert_near(s.y * s.y, 2 * rs / (rs + rp), 1e-4);
        assert_near(lk_dot(p, p), 2 * rp / (rs + rp), 1e-4);
        assert_near(lk_dot(p, to_eye), 0, 1e-5);
        assert_near(lk_dot(p, s), 0, 1e-5);
    }
}

static void light_keeps_its_plane_head_on(void **state) {
    (void)state;
    const lk_vec3 ahead = {0, 0, 1}, field = {0.6f, 0.8f, 0};
    assert_near(fabsf(lk_dot(lk_reflected_field(field, ahead, ahead), field)), 1, 1e-5);
    const lk_vec3 near = lk_unit((lk_vec3){0.02f, 0, 1});
    assert_near(fabsf(lk_dot(lk_reflected_field(lk_filter_field(field, near), ahead, near), field)), 1, 1e-3);
}

static void a_tuned_light_is_put_out(void **state) {
    (void)state;
    const lk_vec3 to_eye = lk_unit((lk_vec3){0, 0.3f, 1}), analyzer = {1, 0, 0};
    for (int i = 0; i < 200; i++) {
        const lk_vec3 to_light = lk_sphere_point(i, 200),
                      axis = lk_tuned_polarizer(analyzer, to_eye, to_light);
        assert_near(lk_length(axis), 1, 1e-5);
        assert_near(lk_dot(axis, to_light), 0, 1e-4);
        assert_near(lk_dot(lk_reflected_field(axis, to_eye, to_light), analyzer), 0, 1e-4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(s_and_p_follow_fresnel),
        cmocka_unit_test(light_keeps_its_plane_head_on),
        cmocka_unit_test(a_tuned_light_is_put_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
