#include "tests/support/studio.h"

#include <stdio.h>
#include <string.h>

test_path write_small_stage(const char *switching, const char *virtual_keys) {
    const test_path path = scratch_path("small-stage.json");
    char text[4096];
    (void)snprintf(
        text, sizeof text,
        "{\"format\": \"likeness-stage\", \"version\": 1,"
        " \"lights\": {\"geodesic\": 2, \"radius_mm\": 1000},"
        " \"polarizers\": {\"switch\": \"%s\", \"servo_us\": [1000, 2000]},"
        " \"limits\": {\"brightness\": %g, \"total\": 16},"
        " \"cameras\": [{\"name\": \"left\"}, {\"name\": \"right\", \"filter\": \"%s\"}],"
        " \"shooting\": {\"iso\": 400, \"shutter\": \"1/30\", \"f_number\": 11, \"fire\": \"usb\"},"
        " \"projector\": {\"width\": 400, \"height\": 300}, \"virtual\": {%s}}",
        switching, TEST_BRIGHTNESS, strcmp(switching, "fixed") ? "cross" : "parallel", virtual_keys);
    write_text(path.text, text);
    return path;
}

void test_studio_open(test_studio *out, const char *stage_path, const char *subject, const lk_asset *sitter) {
    lk_error err;
    assert_ok(lk_stage_read(&out->stage, stage_path, &err), &err);
    assert_ok(lk_studio_open(&out->studio, &out->stage, subject, sitter, NULL, &lk_one_thread, &err), &err);
}

void test_studio_close(test_studio *studio) {
    lk_studio_close(studio->studio);
    lk_stage_free(&studio->stage);
}

test_path test_studio_shoot(const test_studio *studio, int camera, lk_light_state lights,
                            const lk_image *picture, int cycle) {
    const test_path path = scratch_path("studio.dng");
    lk_error err;
    assert_ok(lk_studio_photograph(studio->studio, path.text, camera, &lights, picture, cycle, &err), &err);
    return path;
}

test_drives all_at(float drive) {
    test_drives drives;
    for (int i = 0; i < LK_STAGE_MAX_LIGHTS; i++) drives.of[i] = drive;
    return drives;
}
