// The skin model and the removal of dots, all the way to the scan's folder.
#include "reconstruct/reconstruct.h"

#include "tests/support/score.h"
#include "tests/support/subject.h"

static void a_scan_has_the_skin_model_and_can_lose_its_dots(void **state) {
    (void)state;
    lk_asset head = head_subject(1);
    lk_virtual_options options = small_stage();
    options.field_mm = 150, options.aim_mm.z = 60, options.noise = 0.5f;
    options.dot_spacing_mm = 12, options.dot_diameter_mm = 2.5f;
    test_session session = shoot_session("dotted", &head, &options);
    const scan_score dotted = score_scan(reconstruct_take("kept", &session.take).text, &session.truth, 0);

    lk_scan_settings settings = lk_reconstruct_defaults();
    settings.remove_dots = true;
    const test_path path = scratch_path("painted");
    lk_scan scan;
    lk_error err;
    assert_ok(lk_reconstruct(&scan, path.text, &session.take, &settings, &(lk_job){.threads = 1}, &err),
              &err);
    const scan_score painted = score_scan(path.text, &session.truth, 0);
    assert_between(painted.albedo_error, 0, 0.5 * dotted.albedo_error);
    assert_between(painted.surface_mm, 0, 1.2 * dotted.surface_mm);

    assert_ok(lk_scan_read(&scan, path.text, &err), &err);
    assert_true(scan.settings.remove_dots);
    for (int map = 0; map < LK_MAP_COUNT; map++)
        assert_true(path_exists(scratch_path("painted/views/cam1/%s.exr", lk_map_name((lk_map)map)).text));
    const float *radius_mm = scan.views[0].scatter_radius_mm;
    assert_true(radius_mm[0] > radius_mm[1] && radius_mm[1] > radius_mm[2]);
    session_free(&session);
    lk_asset_free(&head);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_scan_has_the_skin_model_and_can_lose_its_dots)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
