// `likeness stage` as a user meets it.
#include "acquire/plan/stage.h"
#include "core/image/photo.h"
#include "tests/support/documents.h"
#include "tests/support/program.h"
#include "tests/support/stages.h"

#include <stdlib.h>

static json_t *parse(program_outcome ran) {
    json_t *result = json_loads(ran.output, 0, NULL);
    assert_non_null(result);
    return result;
}

static double number_of(const json_t *object, const char *key) {
    assert_true(json_is_number(json_object_get(object, key)));
    return json_number_value(json_object_get(object, key));
}

static test_path write_stage(const char *old, const char *new) {
    write_edited(scratch_path("own.json").text, sample_stage, old, new);
    return scratch_path("own.json");
}

static void a_listed_stage_is_the_dome_spelt_out(void **state) {
    (void)state;
    const test_path dome_path = scratch_path("new/dome.json"), list_path = scratch_path("new/list.json");
    lk_stage dome, list;
    lk_error err;
    assert_contains(expect_likeness(0, "stage", "new", dome_path.text, "--geodesic", "2", "--radius",
                                    "1250.5", "--lowest", "-90")
                        .output,
                    "42 lights");
    (void)expect_likeness(0, "stage", "new", list_path.text, "--geodesic", "2", "--radius", "1250.5",
                          "--lowest", "-90", "--spell-out");
    assert_contains(expect_likeness(1, "stage", "new", dome_path.text).errors, "is there already");
    assert_int_equal(count_entries(scratch_path("new").text), 2);
    assert_ok(lk_stage_read(&dome, dome_path.text, &err), &err);
    assert_ok(lk_stage_read(&list, list_path.text, &err), &err);
    assert_true(dome.light_count == 42 && list.light_count == 42 &&
                json_is_array(json_object_get(list.document.value, "lights")));
    for (int i = 0; i < 42; i++) {
        assert_near(lk_length(dome.lights[i].position_mm), 1250.5, 1e-3);
        assert_near(lk_length(lk_sub(dome.lights[i].position_mm, list.lights[i].position_mm)), 0, 0.1);
        assert_near(remainder(dome.lights[i].polarizer_deg - list.lights[i].polarizer_deg, 180), 0, 0.06);
        assert_memory_equal(dome.lights[i].channels, list.lights[i].channels, sizeof dome.lights[i].channels);
    }
    lk_stage_free(&dome), lk_stage_free(&list);
}

static void a_dome_too_large_for_the_controller_is_warned_of(void **state) {
    (void)state;
    test_path path;
    assert_true(snprintf(path.text, sizeof path.text, "%s/stage.json", scratch_path("unmade").text) <
                PATH_MAX);
    assert_contains(
        expect_likeness(0, "stage", "new", path.text, "--lowest", "-90", "--pattern", "lat-long").errors,
        "6 lights lie past");
    char *text = read_bytes(path.text, NULL);
    assert_contains(text, "\"geodesic\": 4,");
    assert_contains(text, "\"pattern\": \"lat-long\"");
    free(text);
    assert_contains(expect_likeness(1, "stage", "plan", path.text).errors, "light 156 is on channel 312");
}

static void the_sheet_gives_places_wires_and_angles(void **state) {
    (void)state;
    const char *dome = "{'geodesic': 2, 'radius_mm': 1000}";
    test_path path = write_stage(
        dome, "[{'position': [-500, 707.107, 500], 'channels': [29, 311], 'polarizer_deg': -60}]");
    assert_contains(expect_likeness(0, "stage", "sheet", path.text).output,
                    "    0   -500.0    707.1    500.0   -45.0      45.0 |      29    2     B1  120.0 |     "
                    "311   25     B3   30.0\n");
    path = write_stage("'limits'", "'dmx': {'port': 'unused', 'repeat': 3}, 'limits'");
    json_t *sheet = parse(expect_likeness(0, "stage", "sheet", path.text, "--json"));
    const json_t *light = json_array_get(json_object_get(sheet, "lights"), 2),
                 *led = json_array_get(json_object_get(light, "leds"), 1);
    assert_near(number_of(led, "dmx_address"), 1 + 5 * 3, 0);
    assert_null(json_object_get(led, "chip"));
    json_decref(sheet);
}

static void the_plan_adds_up(void **state) {
    (void)state;
    const test_path path = write_stage("0.05", "0.25, 'duty': 0.05");
    json_t *plan = parse(expect_likeness(0, "stage", "plan", path.text, "--json"));
    const json_t *point = json_array_get(json_object_get(plan, "steps"), 8);
    assert_true(number_of(plan, "frames") == 15 && number_of(plan, "dark_frames") == 4 &&
                json_is_true(json_object_get(plan, "flashes")));
    assert_near(number_of(plan, "duration_s"), 3, 1e-6);
    assert_near(number_of(plan, "controller_bytes"), 56 + 15 * 8 + 4 * 2 * 156,
                0); // a head, the steps, four patterns
    assert_near(number_of(plan, "peak_total_drive"), 42 * 0.25, 1e-5);
    assert_true(number_of(point, "exposure") == 4 && number_of(point, "asked_exposure") == 20);
    // The front light, 18 degrees to one side: in full, x, y and z, and then alone.
    const double heat_s = 0.2 * (0.25 * (1 + (3 + sin(M_PI / 10) + cos(M_PI / 10)) / 2) + 1);
    assert_near(number_of(plan, "heat_s"), heat_s, 1e-5);
    assert_near(number_of(plan, "rest_s"), heat_s / 0.05 - 3, 1e-3);
    json_decref(plan);
    const program_outcome slow = expect_likeness(0, "stage", "plan", path.text, "--slow");
    assert_contains(slow.output, "lowered from 20");
    assert_contains(slow.output, "Flashing:   no");
}

static lk_image read_picture(int number) {
    lk_photo photo;
    lk_image image;
    lk_error err;
    assert_ok(lk_photo_read(&photo, scratch_path("patterns/%03d.png", number).text,
                            &(lk_photo_options){.linear = true}, &err),
              &err);
    assert_ok(lk_photo_to_image(&image, &photo, &err), &err);
    lk_photo_free(&photo);
    return image;
}

static void patterns_hold_the_codes_to_show(void **state) {
    (void)state;
    const test_path folder = scratch_path("patterns");
    for (int sideways = 0; sideways < 2; sideways++) {
        const test_path path = write_stage("48}", sideways ? "48, 'on_its_side': true}" : "48}");
        assert_contains(expect_likeness(0, "stage", "patterns", path.text, "-o", folder.text).output,
                        "5 pictures of 64x48");
        lk_image white = read_picture(0), first = read_picture(1);
        for (int c = 0; c < 3; c++)
            for (int y = 0; y < 48; y++)
                for (int x = 0; x < 64; x++) {
                    const double phase = (sideways ? y / 48.0 : x / 64.0) - c / 3.0;
                    assert_near(lk_image_row(&white, c, y)[x], 1, 0);
                    assert_near(lk_image_row(&first, c, y)[x], 0.5 + 0.5 * cos(2 * M_PI * phase), 0.51 / 255);
                }
        lk_image_free(&white), lk_image_free(&first);
    }
    const test_path bare = write_stage("'projector'", "'notes'");
    assert_contains(expect_likeness(1, "stage", "patterns", bare.text, "-o", folder.text).errors,
                    "has no projector");
    assert_true(path_exists(scratch_path("patterns/004.png").text));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_listed_stage_is_the_dome_spelt_out),
                                       cmocka_unit_test(a_dome_too_large_for_the_controller_is_warned_of),
                                       cmocka_unit_test(the_sheet_gives_places_wires_and_angles),
                                       cmocka_unit_test(the_plan_adds_up),
                                       cmocka_unit_test(patterns_hold_the_codes_to_show)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
