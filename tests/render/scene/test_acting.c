#include "render/scene/staging.h"
#include "tests/support/puppet.h"
#include "tests/support/support.h"

#include <stdio.h>

enum { SIDE = 60 }; // pixels, each 4 mm on the puppet

static lk_error err;
static lk_staging staging;

static lk_status open_scene(const char *object_keys, const char *scene_keys,
                            const lk_staging_options *given) {
    char text[1024];
    (void)snprintf(
        text, sizeof text,
        "{\"format\": \"likeness-scene\", \"version\": 1, \"objects\": [{\"file\": \"puppet\" %s}] %s,"
        "\"cameras\": [{\"position_mm\": [0, 0, 10000], \"target_mm\": [0, 0, 0], \"focal_mm\": 1500}],"
        "\"render\": {\"width\": 60, \"height\": 60, \"filter\": \"box\", \"least_samples\": 16, "
        "\"most_samples\": 16}}",
        object_keys, scene_keys);
    const test_path scene = scratch_path("scene.json");
    lk_staging_options options = given ? *given : (lk_staging_options){0};
    write_text(scene.text, text);
    options.scene = scene.text;
    lk_staging_free(&staging);
    return lk_staging_open(&staging, &options, &lk_one_thread, &err);
}

static lk_render_passes draw(int frame, lk_shading shading) {
    lk_renderer *renderer;
    lk_staged_frame staged;
    lk_render_passes passes;
    staging.render.shading = shading, staging.render.background = false, staging.render.geometry = true;
    assert_ok(lk_renderer_create(&renderer, &lk_one_thread, &err), &err);
    assert_ok(lk_staging_frame(&staged, &staging, frame, renderer, &lk_one_thread, &err), &err);
    assert_ok(lk_render(&passes, renderer, staged.eyes, &staging.render, &lk_one_thread, &err), &err);
    lk_renderer_free(renderer);
    return passes;
}

static float at_mm(const lk_image *image, int channel, float x_mm, float y_mm) {
    return lk_image_sample(image, channel, (SIDE - 1) / 2.0f + x_mm / 4, (SIDE - 1) / 2.0f - y_mm / 4);
}

static void maps_come_on_with_their_shapes(void **state) {
    (void)state;
    assert_ok(
        open_scene("", "", &(lk_staging_options){.weight_count = 1, .weights = {{"mouthsmileleft", 0.5f}}}),
        &err);
    lk_render_passes passes = draw(1, LK_SHADING_ALBEDO);
    assert_near(at_mm(&passes.color, 0, -50, -50), 0.6, 0.002);
    assert_near(at_mm(&passes.color, 0, 50, -50), 0.7, 0.002);
    assert_near(at_mm(&passes.color, 2, 30, 40), 0.8, 0.002); // the eye
    assert_near(at_mm(&passes.depth_mm, 0, -50, -50) - at_mm(&passes.depth_mm, 0, 50, -50), 2.5, 0.05);
    // The bump's flanks face away from its middle, at a slope of 4 / 12 / sqrt(e).
    assert_near(at_mm(&passes.normal, 0, -12, 0), -0.198, 0.02);
    assert_near(at_mm(&passes.normal, 1, -2, 12), 0.198, 0.02);
    lk_render_passes_free(&passes);
}

static void an_animation_sets_the_frames_and_blurs(void **state) {
    (void)state;
    write_text(scratch_path("acts.csv").text, "time_s,jawOpen,pose.x_mm\n0,0,0\n0.1,2,32\n");
    assert_ok(open_scene(", \"animation\": \"acts.csv\"", ", \"frames\": {\"per_s\": 10}", NULL), &err);
    assert_int_equal(staging.settings.last_frame, 2);
    lk_render_passes passes = draw(1, LK_SHADING_ALBEDO);
    // In half a frame the foot goes from -100 to -120 mm, and the left side from -80 to -64.
    assert_near(at_mm(&passes.color, 3, 0, -110), 0.5, 0.1);
    assert_near(at_mm(&passes.color, 3, -76, 0), 0.25, 0.1);
    assert_near(at_mm(&passes.forward_px, 0, 0, 50), 6, 0.01);
    lk_render_passes_free(&passes);
}

static void faults_name_the_control(void **state) {
    (void)state;
    assert_fails(open_scene(", \"weights\": {\"frown\": 1}", "", NULL), LK_BAD_INPUT, &err,
                 "objects[0].weights", "frown");
    assert_fails(open_scene("", ", \"lights\": []", &(lk_staging_options){.animation = "none.csv"}),
                 LK_BAD_INPUT, &err, "none.csv");
    assert_fails(open_scene("}, {\"shape\": \"box\", \"size_mm\": 1, \"weights\": {}", "", NULL),
                 LK_BAD_INPUT, &err, "not an actor");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(maps_come_on_with_their_shapes),
                                       cmocka_unit_test(an_animation_sets_the_frames_and_blurs),
                                       cmocka_unit_test(faults_name_the_control)};
    puppet_write(scratch_path("puppet").text);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
