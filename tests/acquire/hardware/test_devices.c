// `likeness devices`: what it finds on a sound stage, on a broken one, and in a test burst.
#include "core/image/write.h"
#include "tests/acquire/stand_ins/mock.h"

#include <stdlib.h>

#define QUICK                                                                                                \
    "\"shooting\": {\"frames_per_s\": 25, \"shutter\": \"1/125\", \"lag_ms\": 14, \"least_lag_ms\": "        \
    "8, \"curtain_ms\": 3}"

static void a_broken_stage_is_diagnosed(void **state) {
    (void)state;
    screen projector;
    screen_start(&projector, 160, 120);
    mock *m = mock_create("broken", "{\"projector\": {\"triggered\": false, \"monitor\": 1}}");
    if (mock_run(m, "devices")) fail_msg("%s%s", m->output, m->errors);
    assert_contains(m->output, "Test Camera, serial number 4100731, on usb:001,001: \"left\"");
    assert_contains(m->output, "ttyACM0: answers");
    assert_contains(m->output, "warning: projector: has 160x120 pixels, but the stage says 1920x1080");
    assert_contains(m->output, "The stage is ready.");

    screen_stop(&projector);
    mock_unplug(&m->serial);
    body_set(&m->cameras[0], "focusmode", "One Shot\n");
    body_set(&m->cameras[0], "drivemode", "Continuous\n");
    body_set(&m->cameras[0], "imageformat", "cRAW\ncRAW\n");
    body_mark(&m->cameras[1], "unplugged", true);
    assert_int_equal(mock_run(m, "devices"), 1);
    assert_contains(m->output, "ttyACM0: no such port");
    assert_contains(m->output, "fault: camera \"left\": focusmode is \"One Shot\": autofocus");
    assert_contains(m->output, "warning: camera \"left\": drivemode");
    assert_contains(m->output,
                    "fault: camera \"left\": its format is \"cRAW\", which is not a full, lossless raw file");
    assert_contains(m->output, "fault: camera \"right\": none that is attached");
    assert_contains(m->output, "fault: projector: there is no display");
    assert_contains(m->errors, "not ready: 5 faults");
    assert_true(m->lit_to_s == 0);
    mock_free(m);
}

// The left camera is sound. The right one has bands of 4%, and its picture moves 1.5 pixels in every other
// frame.
static void draw(void *context, const photograph *photo, const char *path) {
    lk_image image;
    lk_error err;
    assert_ok(lk_image_create(&image, 200, 300, 1, &err), &err);
    const float shift = photo->camera && photo->id % 2 ? 1.5f : 0, phase = 2.1f * (float)photo->id;
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++) {
            const float subject = 0.4f + 0.15f * sinf(((float)x - shift) / 5) * sinf((float)y / 7);
            lk_image_row(&image, 0, y)[x] =
                subject * (1 + (float)photo->camera * 0.04f * sinf(phase + (float)y / 6)) +
                0.01f * random_normal(context);
        }
    assert_ok(lk_image_write_png(path, &image, &err), &err);
    lk_image_free(&image);
}

static double figure(const json_t *report, size_t camera, const char *key) {
    return json_number_value(json_object_get(
        json_array_get(json_object_get(json_object_get(report, "burst"), "cameras"), camera), key));
}

static void a_burst_finds_depth_banding_and_movement(void **state) {
    (void)state;
    mock *m = mock_create("burst", "{" QUICK "}");
    m->draw = draw, m->draw_context = &m->random, m->cameras[0].depth = 9;
    assert_int_equal(mock_run(m, "devices", m->session.text, "--burst", "--json"), 1);
    json_t *report = json_loads(m->output, 0, NULL);
    assert_contains(m->output, "camera \\\"left\\\": did not fire at frame 10 of 15");
    assert_int_equal(json_integer_value(json_object_get(json_object_get(report, "burst"), "frames")), 9);
    assert_contains(m->output, "switch stabilisation off");
    assert_between(figure(report, 0, "banding"), 0, 0.002);
    assert_between(figure(report, 0, "wander_px"), 0, 0.1);
    assert_between(figure(report, 0, "flicker"), 0, 0.002);
    assert_near(figure(report, 1, "banding"), 0.04,
                0.01); // three differences are a small sample of the phases
    assert_near(figure(report, 1, "wander_px"), 1.5, 0.15);
    json_decref(report);
    mock_free(m);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_broken_stage_is_diagnosed),
                                       cmocka_unit_test(a_burst_finds_depth_banding_and_movement)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
