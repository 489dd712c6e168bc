#include "core/formats/actor.h"
#include "core/formats/animation.h"
#include "core/image/write.h"
#include "tests/support/performer.h"
#include "tests/support/program.h"
#include "tests/support/puppet.h"
#include "tests/support/rigged.h"
#include "tests/support/support.h"

#include <stdlib.h>

static void write_performance(const char *folder, const char *cycles) {
    char text[512];
    (void)snprintf(text, sizeof text,
                   "{\"format\": \"likeness-performance\", \"version\": 1, \"cycles\": [%s]}", cycles);
    write_text(scratch_path("%s/performance.json", folder).text, text);
}

static void what_is_wrong_is_named_and_nothing_is_written(void **state) {
    (void)state;
    const test_path actor = scratch_path("puppet"), out = scratch_path("out/w.csv"),
                    speech = scratch_path("speech");
    puppet_write(actor.text);
    assert_contains(expect_likeness(2, "solve", actor.text, "-o", out.text).errors, "scans or a performance");
    assert_contains(expect_likeness(2, "solve", actor.text, speech.text).errors, "-o FILE.csv");
    assert_contains(expect_likeness(1, "solve", actor.text, speech.text, "-o", "w.txt").errors, ".csv");
    assert_contains(expect_likeness(1, "solve", actor.text, speech.text, "-o", out.text).errors, "speech");
    write_performance("speech", "{\"cycle\": 0, \"error\": \"dark\"}");
    assert_contains(expect_likeness(1, "solve", actor.text, speech.text, "-o", out.text).errors,
                    "has no scans");
    write_performance("speech", "{\"cycle\": 0, \"scan\": \"00000\"}");
    assert_contains(expect_likeness(1, "solve", actor.text, speech.text, "-o", out.text).errors, "00000");
    assert_int_equal(count_entries(scratch_path("out").text), 0);
    write_text(out.text, "name,rate\n");
    assert_contains(expect_likeness(1, "solve", actor.text, speech.text, "-o", out.text).errors,
                    "left as it is");
}

// The actor's only maps: a freckled skin, with no displacement.
static lk_image write_actor(const char *folder, lk_actor *actor) {
    test_random random = {9};
    char path[PATH_MAX];
    lk_image albedo, flat;
    lk_output output;
    lk_error err;
    actor->map_size = 512;
    assert_ok(lk_image_create(&albedo, actor->map_size, actor->map_size, 3, &err), &err);
    assert_ok(lk_image_create(&flat, actor->map_size, actor->map_size, 1, &err), &err);
    for (size_t i = 0; i < lk_image_area(&albedo); i++)
        lk_image_set3(&albedo, i,
                      lk_scale((lk_vec3){0.5f, 0.28f, 0.2f}, random_between(&random, 0.8f, 1.2f)));
    assert_ok(lk_output_begin(&output, folder, LK_ACTOR_MANIFEST, LK_ACTOR_FORMAT, &err), &err);
    assert_ok(lk_output_path(path, &output, &err, "maps/albedo.exr"), &err);
    assert_ok(lk_image_write_exr(path, &albedo, &err), &err);
    assert_ok(lk_output_path(path, &output, &err, "maps/displacement.exr"), &err);
    assert_ok(lk_image_write_exr(path, &flat, &err), &err);
    assert_ok(lk_actor_write(&output, actor, NULL, &err), &err);
    assert_ok(lk_output_commit(&output, &err), &err);
    lk_image_free(&flat);
    return albedo;
}

static void scan_pose(const char *folder, const lk_actor *actor, const lk_image *albedo,
                      const lk_actor_pose *pose) {
    lk_asset head = {.mesh = actor->head.polygons.mesh, .albedo = *albedo};
    head.mesh.positions_mm = rigged_vertices(actor, *pose);
    head.uvs = calloc(3 * head.mesh.triangle_count,
                      sizeof *head.uvs); // the eyes and teeth stay at 0, which is white
    lk_image_set3(albedo, lk_image_index(albedo, 0, albedo->height - 1), (lk_vec3){0.6f, 0.6f, 0.6f});
    for (size_t i = 0; i < 3 * lk_actor_template_mesh(actor, NULL).triangle_count; i++)
        head.uvs[i] = lk_polygons_uv(&actor->head.polygons, i / 3, (int)(i % 3));
    for (size_t v = 0; v < head.mesh.vertex_count; v++)
        head.mesh.positions_mm[v] = lk_place_point(&pose->placement, head.mesh.positions_mm[v]);
    performer_scan(folder, &head);
    free(head.uvs), free(head.mesh.positions_mm);
}

static void a_performance_gives_back_its_weights(void **state) {
    if (!getenv("LIKENESS_TEST_FULL")) skip();
    (void)performer_begin(state);
    lk_actor actor = performer_actor("neutral");
    for (const char *const *name = LK_NAMES("smile", "jaw_open", "lips_pucker", "nose_wrinkle"); *name;
         name++)
        performer_add(&actor, *name, *name);
    json_decref(rigged(&actor, NULL, (lk_rigging_options){0}));
    const test_path folder = scratch_path("actor"), out = scratch_path("weights.csv");
    lk_image albedo = write_actor(folder.text, &actor);
    const lk_actor_pose poses[] = {
        rigged_pose(&actor, "mouthSmileLeft=0.5 mouthSmileRight=0.2 pose.y_deg=2"),
        rigged_pose(&actor, "jawOpen=0.4 mouthPucker=0.3 pose.y_deg=3 pose.x_mm=-2")};
    lk_error err;
    const lk_actor_pose away = rigged_pose(&actor, "pose.x_mm=400");
    scan_pose(scratch_path("take/00001").text, &actor, &albedo, &poses[0]);
    scan_pose(scratch_path("take/00002").text, &actor, &albedo, &away);
    scan_pose(scratch_path("take/00003").text, &actor, &albedo, &poses[1]);
    write_performance("take", "{\"cycle\": 0, \"error\": \"dark\"}, {\"cycle\": 1, \"scan\": \"00001\"}, "
                              "{\"cycle\": 2, \"scan\": \"00002\"}, {\"cycle\": 3, \"scan\": \"00003\"}");
    const program_outcome ran = expect_likeness(1, "solve", folder.text, scratch_path("take").text, "--rate",
                                                "10", "-o", out.text, "--json");
    assert_contains(ran.errors, "00002");
    assert_contains(ran.output, "residual_mm");
    lk_animation animation;
    assert_ok(lk_animation_read(&animation, out.text, &actor, 24, &err), &err);
    assert_int_equal(animation.keys.count, 2);
    assert_near(animation.keys.times[1], 0.2, 1e-6);
    for (int f = 0; f < 2; f++) {
        lk_actor_pose found;
        lk_animation_at(&found, &animation, 0.2 * f);
        for (int s = 0; s < actor.shape_count; s++)
            assert_near(found.weights[s], poses[f].weights[s],
                        0.08); // the scans end above the chin
        assert_near(lk_rotation_degrees(found.placement.rotation).y, 2 + f, 0.1);
        assert_near(found.placement.translation_mm.x, -2 * f, 0.2);
    }
    lk_animation_free(&animation);
    lk_image_free(&albedo);
    lk_actor_free(&actor);
    (void)performer_end(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_is_wrong_is_named_and_nothing_is_written),
                                       cmocka_unit_test(a_performance_gives_back_its_weights)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
