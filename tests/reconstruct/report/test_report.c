// Reads the report's block of JSON back, as its script does.
#include "core/image/photo.h"
#include "reconstruct/check/drop.h"
#include "reconstruct/reconstruct.h"
#include "reconstruct/report/report.h"
#include "tests/support/broken_take.h"
#include "tests/support/subject.h"

#include <stdlib.h>
#include <string.h>

static json_t *read_report(const char *path) {
    static const char opening[] = "id=\"data\">";
    char *page = read_bytes(path, NULL);
    assert_null(strstr(page, "http:"));
    assert_null(strstr(page, "https:"));
    const char *start = strstr(page, opening) + strlen(opening);
    json_t *data = json_loadb(start, (size_t)(strstr(start, "</script>") - start), 0, NULL);
    assert_non_null(data);
    free(page);
    return data;
}

static lk_image decode_picture(const char *base64) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t *bytes = malloc(strlen(base64));
    size_t size = 0;
    for (uint32_t bits = 0, held = 0; *base64 && *base64 != '='; base64++) {
        bits = bits << 6 | (uint32_t)(strchr(digits, *base64) - digits), held += 6;
        if (held >= 8) held -= 8, bytes[size++] = (uint8_t)(bits >> held);
    }
    write_bytes(scratch_path("picture").text, bytes, size);
    free(bytes);
    lk_photo photo;
    lk_image picture;
    lk_error err;
    assert_ok(lk_photo_read(&photo, scratch_path("picture").text, NULL, &err), &err);
    assert_ok(lk_photo_to_image(&picture, &photo, &err), &err);
    lk_photo_free(&photo);
    return picture;
}

static const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

// A picture for each map that the view lists, in order, and then its mask.
static void assert_pictures(const json_t *pictures, const lk_scan_view *view) {
    size_t next = 0;
    for (int map = 0; map < LK_MAP_COUNT; map++) {
        if (!view->has_map[map]) continue;
        const json_t *entry = json_array_get(pictures, next++);
        assert_string_equal(text_of(entry, "name"), lk_map_name((lk_map)map));
        lk_image picture = decode_picture(text_of(entry, "jpeg"));
        assert_true(picture.width == view->camera.width && picture.height == view->camera.height);
        assert_near(picture.pixels[0], 0, 0.01);
        if (map == LK_MAP_NORMAL_SPECULAR) { // the ball's left faces -X, and its middle +Z
            assert_between(lk_image_sample(&picture, 0, 12, 48), 0, 0.1);
            assert_between(lk_image_sample(&picture, 2, 32, 48), 0.9, 1);
        }
        lk_image_free(&picture);
    }
    lk_image mask = decode_picture(text_of(json_array_get(pictures, next), "png"));
    assert_int_equal(mask.width, view->camera.width);
    lk_image_free(&mask);
}

static void the_report_holds_the_scan_its_pictures_and_its_checks(void **state) {
    (void)state;
    lk_virtual_options options = thumbnail_stage();
    options.width = 64, options.height = 96;
    const test_path folder = shoot_small_take("</script> é", ball_subject((lk_vec3){0}, 90, 30), &options);
    const lk_scan_settings settings = lk_reconstruct_defaults();
    lk_take take;
    lk_verdict verdict = {0};
    lk_history history = {0};
    lk_scan scan;
    lk_error err;
    assert_ok(lk_take_read(&take, folder.text, NULL, &err), &err);
    assert_ok(lk_take_drop(&take, &verdict, (const char *[]){"cam1/003.dng"}, 1, &err), &err);
    assert_ok(lk_reconstruct_next(&scan, &verdict, &history, scratch_path("scan").text, &take, &settings,
                                  &(lk_job){.threads = 1}, &err),
              &err);

    json_t *data = read_report(scratch_path("scan/" LK_SCAN_REPORT).text);
    json_t *manifest = json_load_file(scratch_path("scan/" LK_SCAN_MANIFEST).text, 0, NULL);
    assert_true(json_equal(json_object_get(data, "scan"), manifest));
    const json_t *checks = json_object_get(data, "verdict");
    assert_contains(text_of(json_array_get(json_object_get(checks, "dropped"), 0), "file"),
                    "</script> é/takes/neutral/cam1/003.dng");
    assert_contains(json_string_value(json_array_get(json_object_get(checks, "lost"), 0)),
                    "specular normals");
    for (int v = 0; v < scan.view_count; v++)
        assert_pictures(json_array_get(json_object_get(data, "pictures"), (size_t)v), &scan.views[v]);
    // At this size the mesh is whole: twelve bytes a vertex, in four letters for each three.
    assert_int_equal(strlen(text_of(json_object_get(data, "mesh"), "positions")), 16 * scan.vertex_count);
    json_decref(data), json_decref(manifest);
    lk_history_free(&history);
    lk_verdict_free(&verdict);
    lk_take_free(&take);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_report_holds_the_scan_its_pictures_and_its_checks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
