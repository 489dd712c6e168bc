// A mirror ball in the demo's room, with a sun added, is photographed at several exposures.
#include "cli/studio/demo_shot/room.h"
#include "core/image/filter.h"
#include "core/image/probe.h"
#include "core/image/srgb.h"
#include "core/image/write.h"
#include "core/json.h"
#include "tests/support/dng.h"
#include "tests/support/program.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

#define AT(...) (scratch_path(__VA_ARGS__).text)
#define probe(status, ...)                                                                                   \
    expect_likeness(status, "probe", "-o", AT("probe.exr"), "-q", "--threads", "1", __VA_ARGS__)

enum { WIDTH = 240, HEIGHT = 180, SPLIT = 3, NORMALS = 24 };

static const lk_vec3 circle = {131.3f, 84.6f, 66.4f}; // x, y and radius
static lk_image room, scene;

static lk_vec3 light_from(lk_vec3 way) {
    const float x = (0.5f - atan2f(way.x, way.z) / (2 * LK_PI)) * (float)room.width - 0.5f,
                y = acosf(lk_clamp(way.y, -1, 1)) / LK_PI * (float)room.height - 0.5f;
    return (lk_vec3){lk_image_sample(&room, 0, x, y), lk_image_sample(&room, 1, x, y),
                     lk_image_sample(&room, 2, x, y)};
}

static lk_vec3 seen_at(float x_px, float y_px) {
    const float x = (x_px - circle.x) / circle.z, y = (circle.y - y_px) / circle.z;
    if (x * x + y * y >= 1) return light_from(lk_unit((lk_vec3){0.1f * x, 0.1f * y, -1}));
    return lk_scale(light_from(lk_reflect((lk_vec3){0, 0, 1}, (lk_vec3){x, y, sqrtf(1 - x * x - y * y)})),
                    0.65f);
}

static int set_up(void **state) {
    (void)state;
    lk_error err;
    assert_ok(lk_room_probe(&room, 128, &err), &err);
    for (int i = 0; i < 9; i++)
        lk_image_set3(&room, lk_image_index(&room, 100 + i % 3, 30 + i / 3), (lk_vec3){500, 450, 380});
    assert_ok(lk_image_create(&scene, WIDTH, HEIGHT, 3, &err), &err);
    for (int i = 0; i < WIDTH * SPLIT * HEIGHT * SPLIT; i++) {
        const int x = i % (WIDTH * SPLIT), y = i / (WIDTH * SPLIT);
        const size_t at = lk_image_index(&scene, x / SPLIT, y / SPLIT);
        lk_image_set3(&scene, at,
                      lk_add_scaled(lk_image_get3(&scene, at),
                                    seen_at((float)(x - 1) / SPLIT, (float)(y - 1) / SPLIT),
                                    1.0f / (SPLIT * SPLIT)));
    }
    assert_ok(lk_image_blur(&scene, 0.8f, &lk_one_thread, &err), &err); // as a lens does
    return 0;
}

static int tear_down(void **state) { return (void)state, lk_image_free(&room), lk_image_free(&scene), 0; }

// With photon noise and read noise. The caller releases it.
static lk_image expose(float stops) {
    test_random random = {(uint64_t)(100 + stops)};
    lk_image picture;
    lk_error err;
    assert_ok(lk_image_copy(&picture, &scene, &err), &err);
    for (float *v = picture.pixels; v < picture.pixels + 3 * lk_image_area(&picture); v++) {
        *v *= exp2f(stops);
        *v = lk_clamp(*v + sqrtf(*v / 20000 + 4e-8f) * random_normal(&random), 0, 1);
    }
    return picture;
}

static void write_raw(const char *path, float stops) {
    const test_dng dng = {WIDTH, HEIGHT, "RGGB", .black = {512, 512, 512, 512}, .white = 16383};
    lk_image picture = expose(stops);
    write_dng_of(path, &dng, &picture, 16383 - 512);
    lk_image_free(&picture);
}

// Under a camera's S-shaped curve. EXIF gives a shutter of `stated` stops, unless that is NAN. A `turned`
// camera is upside down, and says so.
static void write_jpeg(const char *path, float stops, float stated, bool turned) {
    static uint8_t bytes[3 * WIDTH * HEIGHT];
    lk_image picture = expose(stops);
    lk_error err;
    for (int i = 0; i < 3 * WIDTH * HEIGHT; i++) {
        const float code =
            lk_srgb_from_linear(lk_image_plane(&picture, i % 3)[turned ? WIDTH * HEIGHT - 1 - i / 3 : i / 3]);
        bytes[i] = (uint8_t)(255 * lk_mix(code, lk_smoothstep(0, 1, code), 0.7f) + 0.5f);
    }
    lk_image_free(&picture);
    assert_ok(lk_codes_write_jpeg(path, &(lk_codes){WIDTH, HEIGHT, 3, 8, bytes, NULL, false}, 95, &err),
              &err);
    if (isnan(stated)) return;
    const uint32_t under = (uint32_t)exp2f(4 - stated);
    // An APP1 segment: the orientation, and an EXIF directory with the exposure time.
    char exif[] = "\xff\xe1\0\x48"
                  "Exif\0\0II*\0\x08\0\0\0"
                  "\x02\0\x12\x01\x03\0\x01\0\0\0\x01\0\0\0\x69\x87\x04\0\x01\0\0\0\x26\0\0\0\0\0\0\0"
                  "\x01\0\x9a\x82\x05\0\x01\0\0\0\x38\0\0\0\0\0\0\0\x01\0\0\0\0\0\0";
    exif[28] = turned ? 3 : 1;
    for (int k = 0; k < 4; k++) exif[70 + k] = (char)(under >> 8 * k);
    size_t size;
    char *old = read_bytes(path, &size);
    FILE *file = fopen(path, "wb");
    assert_true(fwrite(old, 2, 1, file) && fwrite(exif, sizeof exif, 1, file) &&
                fwrite(old + 2, size - 2, 1, file));
    assert_int_equal(fclose(file), 0);
    free(old);
}

// For each of several normals, and each colour, as a share of the mean.
static void light_matte_ball(float out[3 * NORMALS], const lk_image *probe) {
    float mean = 0;
    for (int n = 0; n < NORMALS; n++) {
        const lk_vec3 normal =
            lk_sphere_point(n, NORMALS + 8); // not those that face behind the ball, which it hides
        lk_vec3 sum = {0};
        for (int y = 0; y < probe->height; y++)
            for (int x = 0; x < probe->width; x++) {
                const lk_vec3 way = lk_probe_direction(probe, (float)x, (float)y);
                sum = lk_add_scaled(sum, lk_image_get3(probe, lk_image_index(probe, x, y)),
                                    lk_max(lk_dot(way, normal), 0) * hypotf(way.x, way.z));
            }
        memcpy(out + 3 * (size_t)n, &sum, sizeof sum), mean += sum.x + sum.y + sum.z;
    }
    for (int i = 0; i < 3 * NORMALS; i++) out[i] /= mean;
}

// The worst error in the light that the probe gives a matte surface.
static float lighting_error(const char *what) {
    float found[3 * NORMALS], truth[3 * NORMALS], worst = 0;
    lk_image merged;
    lk_error err;
    assert_ok(lk_probe_read(&merged, AT("probe.exr"), &err), &err);
    light_matte_ball(found, &merged), light_matte_ball(truth, &room);
    for (int i = 0; i < 3 * NORMALS; i++) worst = lk_max(worst, fabsf(found[i] / truth[i] - 1));
    lk_image_free(&merged);
    print_message("%s: %.1f%%\n", what, 100 * worst);
    return worst;
}

static void raw_files_merge_with_no_exposures_given(void **state) {
    (void)state;
    const float stops[] = {-3.5f, 2, -9, -1, -6.2f};
    for (int i = 0; i < 5; i++) write_raw(AT("raw/IMG_%d.DNG", i), stops[i]);
    write_jpeg(AT("raw/IMG_1.JPG"), 2, NAN, false), write_text(AT("raw/._IMG_1.DNG"), "a Mac's");
    const program_outcome ran = probe(0, AT("raw"), "--json");
    json_t *report = json_loads(ran.output, 0, NULL);
    assert_string_equal(ran.errors, "");
    for (size_t i = 0; i < 3; i++)
        assert_near(json_number_value(json_array_get(json_object_get(report, "circle"), i)), (&circle.x)[i],
                    0.5);
    for (size_t i = 0; i < 5; i++)
        assert_near(lk_json_number_of(json_array_get(json_object_get(report, "photographs"), i), "stops"),
                    stops[i] + 9, 0.05);
    json_decref(report);
    assert_between(lighting_error("raw"), 0, 0.06); // the sun falls on a few photosites

    assert_contains(probe(0, AT("raw/IMG_0.DNG"), AT("raw/IMG_1.DNG"), AT("raw/IMG_3.DNG")).errors,
                    "IMG_0.DNG: the brightest light is clipped");
    assert_contains(probe(1, AT("raw/IMG_0.DNG"), AT("raw/IMG_1.JPG")).errors, "IMG_1.JPG: is JPEG");
    assert_contains(probe(1, AT("raw"), "--circle", "30,80,60").errors, "not wholly within");
    write_text(AT("mine.exr"), "mine");
    assert_contains(probe(1, AT("raw"), "-o", AT("mine.exr")).errors, "mine.exr");
}

static void a_jpegs_tone_curve_is_undone_and_a_filter_is_noticed(void **state) {
    (void)state;
    for (int i = 0; i < 7; i++) {
        const float stops = (float)(3 - 2 * i);
        write_jpeg(AT("exif/%d.jpg", i), stops, stops, true);
        write_jpeg(AT("bare/%d.jpg", i), stops, NAN, false);
    }
    assert_string_equal(probe(0, AT("exif")).errors, "");
    assert_between(lighting_error("JPEG"), 0, 0.06);
    assert_contains(probe(0, AT("bare")).errors, "no exposures are recorded");

    assert_string_equal(probe(0, AT("bare"), "--stops", "2", "--circle", "131.3,84.6,66.4").errors, "");
    assert_between(lighting_error("JPEG with --stops"), 0, 0.06);
    write_jpeg(AT("exif/6.jpg"), -9, -7, true);
    assert_contains(probe(0, AT("exif")).errors, "5.jpg: should be 0.0 stops above");
    assert_between(lighting_error("JPEG through a filter"), 0, 0.08);
}

static void a_real_chrome_ball_is_found(void **state) {
    (void)state;
    const test_path photograph = shared_path("data/mirrorball-psbox/LightProbe-1/ref.JPG");
    const program_outcome ran = probe(0, photograph.text, "--json");
    json_t *report = json_loads(ran.output, 0, NULL);
    const double marked[] = {535.9, 478, 421.1}; // by the data set's author
    for (size_t i = 0; i < 3; i++)
        assert_near(json_number_value(json_array_get(json_object_get(report, "circle"), i)), marked[i], 5);
    json_decref(report);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(raw_files_merge_with_no_exposures_given),
                                       cmocka_unit_test(a_jpegs_tone_curve_is_undone_and_a_filter_is_noticed),
                                       cmocka_unit_test(a_real_chrome_ball_is_found)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
