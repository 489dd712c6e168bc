#include "core/formats/ply.h"
#include "render/asset/open.h"
#include "tests/support/program.h"
#include "tests/support/renders.h"

#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SMALL "--size=32x24", "--samples=2", "--shading=lambert", "--threads=1"

static test_path box(float size_mm) {
    const test_path path = scratch_path("a böx.ply");
    lk_asset asset;
    lk_error err;
    assert_ok(lk_asset_shape(&asset, LK_SHAPE_BOX, (lk_vec3){size_mm, 200, 150}, NULL, &err), &err);
    assert_ok(lk_ply_write(path.text, &asset.mesh, &err), &err);
    lk_asset_free(&asset);
    return path;
}

static double number_in(const program_outcome *ran, const char *key) {
    json_t *result = json_loads(ran->output, 0, NULL);
    assert_true(json_is_number(json_object_get(result, key)));
    const double value = json_number_value(json_object_get(result, key));
    json_decref(result);
    return value;
}

static void a_mesh_gets_a_camera_and_lights(void **state) {
    (void)state;
    const test_path mesh = box(150), picture = scratch_path("new folder/a.PNG");
    program_outcome ran =
        expect_likeness(0, "render", mesh.text, "-o", picture.text, SMALL, "--background=none");
    assert_contains(ran.output, "32x24");
    lk_image codes = read_png_codes(picture.text);
    assert_near(lk_image_row(&codes, 3, 12)[16], 255, 0);
    assert_near(lk_image_row(&codes, 3, 0)[0], 0, 0);
    assert_between(lk_image_row(&codes, 1, 12)[16], 60, 250);
    lk_image_free(&codes);
}

static void options_reach_the_eyes_and_the_passes(void **state) {
    (void)state;
    const test_path mesh = box(150), picture = scratch_path("pair.exr");
    program_outcome ran =
        expect_likeness(0, "render", mesh.text, "-o", picture.text, SMALL, "--separation=40",
                        "--zero-parallax=5000", "--passes=all", "--density", "--json");
    assert_near(number_in(&ran, "separation_mm"), 40, 1e-3);
    assert_near(number_in(&ran, "zero_parallax_mm"), 5000, 0.1);
    assert_near(number_in(&ran, "mean_samples"), 2, 0);
    assert_contains(ran.output, "pair.density.png");
    lk_image left = read_exr_channel(picture.text, "disparity.left.Y"),
             right = read_exr_channel(picture.text, "disparity.right.Y");
    assert_between(lk_image_row(&left, 0, 12)[16], 0.1, 0.49); // it stands out of the screen
    assert_near(lk_image_row(&left, 0, 12)[16], lk_image_row(&right, 0, 12)[16], 0.02);
    lk_image_free(&left), lk_image_free(&right);
}

static void a_round_probe_has_its_layout_named(void **state) {
    (void)state;
    const test_path mesh = box(150), probe = scratch_path("ball.exr"), picture = scratch_path("lit.png");
    expect_likeness(0, "render", mesh.text, "-o", probe.text, SMALL, "--size=16x16");
    assert_contains(
        expect_likeness(1, "render", mesh.text, "-o", picture.text, SMALL, "--probe", probe.text).errors,
        "layout");
    expect_likeness(0, "render", mesh.text, "-o", picture.text, SMALL, "--probe", probe.text,
                    "--probe-layout=mirror-ball");
}

#define assert_rendered(rendered, kept, ...)                                                                 \
    do {                                                                                                     \
        const program_outcome ran = expect_likeness(0, "render", SMALL, "--json", __VA_ARGS__);              \
        assert_near(number_in(&ran, "rendered"), rendered, 0);                                               \
        assert_near(number_in(&ran, "kept"), kept, 0);                                                       \
    } while (0)

static void a_range_keeps_only_frames_made_from_the_same(void **state) {
    (void)state;
    const test_path mesh = box(150), name = scratch_path("shot/a.%%V.##.exr"),
                    second = scratch_path("shot/a.right.02.exr");
    assert_rendered(2, 0, mesh.text, "-o", name.text, "--frames=1-4x2");
    assert_rendered(2, 2, mesh.text, "-o", name.text, "--frames=1-4");
    size_t sizes[2];
    char *before = read_bytes(second.text, &sizes[0]);
    assert_false(unlink(second.text));
    assert_rendered(1, 3, mesh.text, "-o", name.text, "--frames=1-4");
    char *after = read_bytes(second.text, &sizes[1]); // a frame alone is as it was in its range
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(before, after, sizes[0]);
    free(before), free(after);

    assert_rendered(1, 0, mesh.text, "-o", name.text, "--frames=1", "--seed=5");
    assert_rendered(1, 0, box(151).text, "-o", name.text, "--frames=2");
    assert_int_equal(count_entries(scratch_path("shot").text), 8);

    // A stranger among the frames stops the run before it starts.
    write_text(scratch_path("shot/a.left.06.exr").text, "a plate");
    assert_contains(expect_likeness(1, "render", SMALL, mesh.text, "-o", name.text, "--frames=5-6").errors,
                    "a.left.06.exr");
    assert_int_equal(count_entries(scratch_path("shot").text), 9);
}

static void an_interrupted_range_leaves_whole_frames(void **state) {
    (void)state;
    const test_path mesh = box(150), name = scratch_path("long/#.png"), errors = scratch_path("errors.txt");
    const process running = process_start(
        (const char *[]){TEST_PROGRAM, "render", mesh.text, "-o", name.text, SMALL, "--frames=1-20000", NULL},
        NULL, errors.text);
    for (int waits = 0; waits < 60000 && !path_exists(scratch_path("long/2.png").text); waits++) usleep(1000);
    assert_false(kill(running.id, SIGINT));
    assert_int_equal(process_wait(running).signal, SIGINT);
    char *said = read_bytes(errors.text, NULL), range[32];
    assert_contains(said, "the same command goes on");
    free(said);
    const int finished = count_entries(scratch_path("long").text);
    (void)snprintf(range, sizeof range, "--frames=1-%d", finished + 1);
    assert_rendered(1, finished, mesh.text, "-o", name.text, range);
}

static void wrong_usage_is_named_before_anything_is_loaded(void **state) {
    (void)state;
    static const char *const cases[][3] = {{"a.tif", "-q", ".exr, .png or .jpg"},
                                           {"a.png", "--passes=depth", "only an .exr"},
                                           {"a.exr", "--passes=depth,", "expected one of depth, normal"},
                                           {"a.exr", "--stereo=anaglyph", "for the screen"},
                                           {"a.jpg", "--stereo=views", "two views"},
                                           {"a.jpg", "--disparity-alpha", "no alpha"},
                                           {"a.%V.png", "--stereo=off", "%V"},
                                           {"a.png", "--frames=1-3", "####"},
                                           {"#.png", "--frames=3-1", "last of --frames"},
                                           {"a.png", "--size=99999x5", "16384"},
                                           {"a.png", "--shutter=0.5", "degrees such as 180"},
                                           {"a.png", "--samples=8-4", "--samples"},
                                           {"a.png", "--background=red", "20242c"},
                                           {"a.png", "--led=3", "--rig"},
                                           {"a.png", "--probe-turn=90", "need --probe"},
                                           {"a.png", "other.ply", "one subject"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(expect_likeness(2, "render", "absent.ply", "-o", cases[i][0], cases[i][1]).errors,
                        cases[i][2]);
    assert_contains(expect_likeness(1, "render", "absent.ply", "-o", scratch_path("a.png").text).errors,
                    "absent.ply");
}

static void listed_chunks_render_the_same_frames(void **state) {
    (void)state;
    const test_path mesh = box(150), script = scratch_path("farm.sh");
    const program_outcome listed =
        expect_likeness(0, "render", mesh.text, "-o", scratch_path("it's far/#.exr").text, SMALL,
                        "--passes=depth,normal", "--frames=2-6x2", "--list", "--chunk=2");
    assert_contains(listed.output, "--frames=2-4x2 ");
    assert_contains(listed.output, "--frames=6-6x2 ");
    assert_int_equal(count_entries(scratch_path("it's far").text), 0);
    write_text(script.text, listed.output);
    (void)program_expect(0, program_run((const char *[]){"/bin/sh", script.text, NULL}));
    const program_outcome ran =
        expect_likeness(0, "render", mesh.text, "-o", scratch_path("it's far/#.exr").text, SMALL,
                        "--passes=depth,normal", "--frames=2-6x2", "--json");
    assert_int_equal(number_in(&ran, "kept"), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_mesh_gets_a_camera_and_lights),
                                       cmocka_unit_test(listed_chunks_render_the_same_frames),
                                       cmocka_unit_test(options_reach_the_eyes_and_the_passes),
                                       cmocka_unit_test(a_round_probe_has_its_layout_named),
                                       cmocka_unit_test(a_range_keeps_only_frames_made_from_the_same),
                                       cmocka_unit_test(an_interrupted_range_leaves_whole_frames),
                                       cmocka_unit_test(wrong_usage_is_named_before_anything_is_loaded)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
