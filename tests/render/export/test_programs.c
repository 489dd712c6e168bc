// Exports in other people's programs: Khronos' validator, Blender and OpenUSD.
#include "core/formats/animation.h"
#include "tests/support/dome.h"
#include "tests/support/live.h"
#include "tests/support/process.h"
#include "tests/support/puppet.h"

#include <string.h>

#define HERE "tests/render/export/"
#define ODD_FILE "\"l'\xc3\xa9t\xc3\xa9\" $(x) <b> @@@"
#define RUN(...) run((const char *[]){"/usr/bin/env", __VA_ARGS__, NULL})

enum { FRAME = 6 }; // between the file's two keys, where the in-between and the corrective are both partly on

static test_path puppet, dome, scan, performance;
static lk_actor actor;
static lk_vec3 posed_mm[PUPPET_SIDE * PUPPET_SIDE + 4];

static int set_up(void **state) {
    (void)state;
    lk_animation animation;
    lk_actor_pose pose;
    lk_error err;
    puppet_write((puppet = scratch_path("puppet")).text);
    dome_write((dome = scratch_path("dome")).text);
    scan = write_head_scan("scan");
    puppet_make(&actor);
    write_text((performance = scratch_path("performance.csv")).text,
               "time_s,smile,jawOpen,head.y_deg,neck.x_deg,eye_left.y_deg,pose.x_mm,pose.z_deg\n0,0,0,0,0,0,"
               "0,0\n0.4,1,1,30,10,-20,50,15\n");
    assert_ok(lk_animation_read(&animation, performance.text, &actor, 24, &err), &err);
    lk_animation_at(&pose, &animation, FRAME / 25.0);
    lk_actor_deform(posed_mm, &actor, &pose);
    for (size_t v = 0; v < sizeof posed_mm / sizeof *posed_mm; v++)
        posed_mm[v] = lk_place_point(&pose.placement, posed_mm[v]);
    lk_animation_free(&animation);
    return 0;
}

static int tear_down(void **state) { return (void)state, lk_actor_free(&actor), 0; }

static lk_export_options animated(lk_export_options options) {
    options.animation = performance.text, options.frames_per_s = 25;
    return options;
}

static void need(const char *path, const char *what) {
    if (path_exists(path)) return;
    print_message("skipped: %s could not be installed as %s\n", what, path);
    skip();
}

// It must succeed.
static void run(const char *const *arguments) {
    const test_path log = scratch_path("log"), errors = scratch_path("errors");
    if (!process_wait(process_start(arguments, log.text, errors.text)).exit_status) return;
    fail_msg("%s failed:\n%s%s", arguments[1], read_bytes(log.text, NULL), read_bytes(errors.text, NULL));
}

static json_t *read_findings(void) {
    json_t *root = json_load_file(scratch_path("findings.json").text, 0, NULL);
    assert_non_null(root);
    return root;
}

static lk_vec3 vector_of(const json_t *list) {
    assert_int_equal(json_array_size(list), 3);
    return (lk_vec3){(float)json_number_value(json_array_get(list, 0)),
                     (float)json_number_value(json_array_get(list, 1)),
                     (float)json_number_value(json_array_get(list, 2))};
}

// In millimetres in the stage frame, as the scripts give them.
static void assert_points(const json_t *points, const lk_vec3 *expected_mm) {
    assert_int_equal(json_array_size(points), actor.head.polygons.mesh.vertex_count);
    for (size_t v = 0; v < json_array_size(points); v++)
        assert_near(lk_length(lk_sub(vector_of(json_array_get(points, v)), expected_mm[v])), 0, 0.01);
}

static void khronos_finds_no_error_and_no_warning(void **state) {
    (void)state;
    need(TEST_NODE_PATH "/gltf-validator", "Khronos' validator");
    RUN(("NODE_PATH=" TEST_NODE_PATH), "node", (HERE "validate.js"),
        export_to("a.glb", puppet.text, animated((lk_export_options){.levels = 2})).text,
        scratch_path("a_glb/lod1/head.glb").text,
        export_to(ODD_FILE ".GLB", dome.text, (lk_export_options){0}).text,
        export_to("scan.glb", scan.text, (lk_export_options){0}).text);
}

static void assert_bump(const json_t *found, const char *name) {
    const json_t *bump = json_object_get(found, name);
    print_message("%s: slope %.3f, light from above %.2f times as bright above the top as below\n", name,
                  lk_json_number_of(bump, "slope"), lk_json_number_of(bump, "brighter"));
    assert_near(lk_json_number_of(bump, "slope"), 0.2,
                0.03); // 4 / 12 / sqrt(e); counted twice it would be 0.4
    assert_between(lk_json_number_of(bump, "brighter"), 1.5, 4);
}

static void blender_has_it_life_size_and_upright_with_its_shapes_and_its_bump(void **state) {
    (void)state;
    export_to("game.glb", puppet.text, animated((lk_export_options){.normal_down = true}));
    export_to("film.usda", puppet.text, animated((lk_export_options){.acescg = true, .normal_down = true}));
    export_to("plain.obj", puppet.text, (lk_export_options){.use = LK_FOR_GAMES});
    export_to("plain.ply", puppet.text, (lk_export_options){0});
    export_to("plain.stl", puppet.text, (lk_export_options){0});
    export_to("odd/" ODD_FILE ".usda", dome.text, (lk_export_options){0});
    RUN("blender", "-b", "-t", "1", "--factory-startup", "--python-exit-code", "1", "-P",
        (HERE "in_blender.py"), "--", scratch_path(".").text, "build/screenshots");
    json_t *found = read_findings();
    for (const char *const *way = LK_NAMES("glb", "script", "fbx"); *way; way++) {
        const json_t *head = json_object_get(found, *way), *names = json_object_get(head, "shapes");
        assert_points(json_object_get(head, "posed"), posed_mm);
        assert_int_equal(json_array_size(names), actor.shape_count);
        for (int s = 0; s < actor.shape_count; s++)
            assert_string_equal(json_string_value(json_array_get(names, (size_t)s)), actor.shapes[s].name);
        assert_near(lk_json_number_of(head, "faces"), strcmp(*way, "glb") ? 257 : 514, 0);
    }
    assert_points(json_object_get(found, "obj"), actor.head.polygons.mesh.positions_mm);
    assert_points(json_object_get(found, "ply"), actor.head.polygons.mesh.positions_mm);
    assert_near(lk_length(lk_sub(vector_of(json_object_get(found, "stl_size")), (lk_vec3){160, 200, 5})), 0,
                1e-3);
    for (const char *const *way = LK_NAMES("glb_bump", "game_bump", "film_bump", "displaced_bump"); *way;
         way++)
        assert_bump(found, *way);
    // The half smile adds 0.2 to the red of the sitter's left.
    for (const char *const *way = LK_NAMES("game_reds", "film_reds"); *way; way++)
        assert_near(lk_length(lk_sub(vector_of(json_object_get(found, *way)), (lk_vec3){0.6f, 0.6f, 0.8f})),
                    0, 0.015);
    assert_near(
        lk_length(lk_sub(vector_of(json_object_get(found, "tile_reds")), (lk_vec3){0.8f, 0.8f, 0.1f})), 0,
        0.015);
    assert_string_equal(lk_json_text_of(found, "odd_shape"), DOME_ODD_NAME);
    json_decref(found);
}

static void openusd_finds_no_fault_and_poses_it_alike(void **state) {
    (void)state;
    if (!getenv("LIKENESS_TEST_FULL")) {
        print_message("skipped: OpenUSD is tried by make test-full\n");
        skip();
    }
    need(TEST_OPENUSD "/bin/usdchecker", "OpenUSD, which needs micromamba,");
    const test_path models[] = {export_to("a.usda", puppet.text, animated((lk_export_options){.levels = 2})),
                                scratch_path("a_usda/lod1/head.usda"),
                                export_to("a.usdz", puppet.text, animated((lk_export_options){0})),
                                export_to(ODD_FILE ".usd", dome.text, (lk_export_options){0}),
                                export_to("dome.usdz", dome.text, (lk_export_options){0}),
                                export_to("scan.usda", scan.text, (lk_export_options){0})};
    for (size_t i = 0; i < sizeof models / sizeof *models; i++)
        RUN((TEST_OPENUSD "/bin/usdchecker"), "--strict", models[i].text);
    RUN(TEST_OPENUSD "/bin/python", HERE "in_usd.py", scratch_path(".").text);
    json_t *found = read_findings();
    assert_points(json_object_get(found, "posed"), posed_mm);
    assert_near(lk_json_number_of(found, "inbetweens"), 1, 0);
    assert_string_equal(lk_json_text_of(found, "odd_shape"), DOME_ODD_NAME);
    json_decref(found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(khronos_finds_no_error_and_no_warning),
        cmocka_unit_test(blender_has_it_life_size_and_upright_with_its_shapes_and_its_bump),
        cmocka_unit_test(openusd_finds_no_fault_and_poses_it_alike),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
