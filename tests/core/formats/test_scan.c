#include "core/formats/scan.h"

#include "tests/support/documents.h"

static const char sample_scan[] =
    "{'format': 'likeness-scan', 'version': 1,\n"
    " 'settings': {'detail': 0.7, 'draft': true, 'remove_dots': true},\n"
    " 'mesh': {'surface': 'embossed', 'vertices': 6000000, 'triangles': 11990000},\n"
    " 'views': [{'name': 'côté', 'width': 64, 'height': 48, 'K': [[900, 0, 31.5], [0, 901, 23.5], [0, 0, "
    "1]],\n"
    "  'distortion': [0, 0, 0, 0, 0], 'R': [[1, 0, 0], [0, -1, 0], [0, 0, -1]], 't': [1, 2, "
    "1150.123456789],\n"
    "  'orientation': 6, 'maps': ['flat', 'specular'],\n"
    "  'motion_px': 6.5, 'epipolar_error_px': 1.25, 'scatter_radius_mm': [1.5, 0.5, 0.25],\n"
    "  'polarizer_leak': 0.02, 'single_scatter': 0.01, 'roughness': 0.3}]}\n";

static void assert_is_sample(const lk_scan *scan) {
    assert_true(scan->settings.detail == 0.7f && scan->surface == LK_SURFACE_EMBOSSED);
    assert_true(scan->vertex_count == 6000000 && scan->triangle_count == 11990000 && scan->view_count == 1);
    const lk_scan_view *view = &scan->views[0];
    assert_string_equal(view->name, "côté");
    assert_true(view->orientation == 6 && view->camera.translation_mm[2] == 1150.123456789);
    for (int map = 0; map < LK_MAP_COUNT; map++)
        assert_int_equal(view->has_map[map], map == LK_MAP_FLAT || map == LK_MAP_SPECULAR);
    assert_true(view->polarizer_leak == 0.02f && view->single_scatter == 0.01f && view->roughness == 0.3f);
    assert_true(scan->settings.draft && scan->settings.remove_dots);
    assert_true(view->motion_px == 6.5f && view->epipolar_error_px == 1.25f);
    assert_true(view->scatter_radius_mm[0] == 1.5f && view->scatter_radius_mm[2] == 0.25f);
}

static void reads_every_key_and_writes_it_back(void **state) {
    (void)state;
    write_edited(scratch_path("a/scan.json").text, sample_scan, "", "");
    lk_scan scan;
    lk_error err;
    assert_ok(lk_scan_read(&scan, scratch_path("a").text, &err), &err);
    assert_is_sample(&scan);
    assert_ok(lk_scan_write(scratch_path("copy.json").text, &scan, &err), &err);
    assert_ok(lk_scan_read(&scan, scratch_path("copy.json").text, &err), &err);
    assert_is_sample(&scan);
}

static lk_status read_and_check(const char *path, lk_error *err) {
    lk_scan scan;
    lk_status status = lk_scan_read(&scan, path, err);
    assert_int_equal(scan.view_count, status ? 0 : 1);
    if (!status) assert_in_range(scan.views[0].orientation, 1, 8);
    return status;
}

static void names_the_key_and_the_cause(void **state) {
    (void)state;
    const spoiling spoilings[] = {
        {"'version': 1", "'version': 2", "likeness-scan version 2", "newer"},
        {"'embossed'", "'carved'", "mesh.surface", "\"relief\""},
        {"'draft': true", "'draft': 1", "settings.draft", "true or false"},
        {"6.5", "-6.5", "views[0].motion_px", "is -6.5"},
        {"0.5, 0.25]", "0.5]", "views[0].scatter_radius_mm", "3"},
        {"6000000", "-1", "mesh.vertices", "is -1"},
        {"'côté'", "'../other'", "views[0].name", "folder"},
        {"'orientation': 6", "'orientation': 9", "views[0].orientation", "1 to 8"},
        {"'flat'", "'bump'", "views[0].maps[0]", "\"albedo\""},
        {", 'roughness': 0.3", "", "views[0].roughness", "missing"},
    };
    assert_refusals(read_and_check, scratch_path("scan.json").text, sample_scan, spoilings,
                    sizeof spoilings / sizeof *spoilings);
}

static void survives_damage(void **state) {
    (void)state;
    write_edited(scratch_path("scan.json").text, sample_scan, "", "");
    fuzz_file(read_and_check, scratch_path("scan.json").text, 3000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_key_and_writes_it_back),
        cmocka_unit_test(names_the_key_and_the_cause),
        cmocka_unit_test(survives_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
