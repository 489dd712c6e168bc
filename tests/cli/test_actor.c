#include "acquire/virtual/bust/bust.h"
#include "core/formats/actor.h"
#include "core/formats/ply.h"
#include "tests/support/program.h"
#include "tests/support/sitting.h"
#include "tests/support/support.h"

#include <unistd.h>

enum { HEIGHT_PX = 240, SMILE_UNIT = 12 };

#define SMILE "sourire, \xc3\xa0 $(deux)"

static lk_error err;
static lk_asset heads[2]; // the true neutral and smile
static test_path neutral, smile, again, actor;

static int set_up(void **state) {
    (void)state;
    neutral = scratch_path("neutral"), smile = scratch_path(SMILE), again = scratch_path("again"),
    actor = scratch_path("actor");
    for (int i = 0; i < 2; i++) {
        lk_action_units units = {0};
        lk_bust_options options = lk_bust_for_pictures(HEIGHT_PX);
        units.weights[0][SMILE_UNIT] = units.weights[1][SMILE_UNIT] = 0.6f * (float)i;
        options.action_units = &units;
        assert_ok(lk_bust_create(&heads[i], &options, &lk_one_thread, &err), &err);
        scan_head(i ? smile.text : neutral.text, &heads[i], HEIGHT_PX, &lk_one_thread);
    }
    return symlink(smile.text, again.text);
}

static int tear_down(void **state) {
    (void)state;
    lk_asset_free(&heads[0]), lk_asset_free(&heads[1]);
    return 0;
}

static lk_mesh read_mesh(const char *name) {
    lk_mesh mesh;
    assert_ok(lk_ply_read(&mesh, scratch_path("actor/%s.ply", name).text, &err), &err);
    return mesh;
}

static json_t *build(void) {
    const program_outcome ran = expect_likeness(0, "actor", neutral.text, smile.text, again.text, "-o",
                                                actor.text, "--map-size", "128", "--threads", "1", "--json");
    return json_loads(ran.output, 0, NULL);
}

static void a_smile_becomes_a_shape(void **state) {
    (void)state;
    write_text(scratch_path("actor/corrections/smiel.json").text, "{}");
    json_t *report = build();
    assert_contains(
        json_string_value(json_array_get(json_object_get(report, "warnings"),
                                         json_array_size(json_object_get(report, "warnings")) - 1)),
        "smiel.json was not used");
    lk_mesh rest = read_mesh("neutral"), smiling = read_mesh("shapes/" SMILE);
    double error_mm = 0, count = 0;
    for (size_t v = 0; v < rest.vertex_count; v++) { // the sitter has the template's vertices first
        const lk_vec3 truth = lk_sub(heads[1].mesh.positions_mm[v], heads[0].mesh.positions_mm[v]);
        if (lk_length(truth) > 1)
            error_mm += lk_length(lk_sub(lk_sub(smiling.positions_mm[v], rest.positions_mm[v]), truth)),
                count++;
    }
    assert_between(error_mm / count, 0, 0.6); // half a pixel
    assert_true(path_exists(scratch_path("actor/shapes/" SMILE ".png").text));
    assert_contains(expect_likeness(0, "info", actor.text).output, "eyeLookUpLeft");
    lk_mesh_free(&rest), lk_mesh_free(&smiling);
    json_decref(report);
}

static void a_correction_survives_and_the_rest_is_kept(void **state) {
    (void)state;
    lk_mesh before = read_mesh("shapes/" SMILE), rest = read_mesh("neutral");
    assert_int_equal(
        link(scratch_path("actor/neutral.obj").text, scratch_path("actor/corrections/Again.OBJ").text), 0);
    json_t *report = build();
    assert_int_equal(lk_json_number_of(report, "kept"), 1);
    lk_mesh after = read_mesh("shapes/" SMILE), replaced = read_mesh("shapes/again");
    for (size_t v = 0; v < rest.vertex_count; v++) {
        assert_near(lk_length(lk_sub(after.positions_mm[v], before.positions_mm[v])), 0, 1e-4);
        assert_near(lk_length(lk_sub(replaced.positions_mm[v], rest.positions_mm[v])), 0, 1e-4);
    }
    assert_int_equal(count_entries(scratch_path("actor/corrections").text), 2);
    assert_int_equal(count_entries(scratch_path("actor/maps/" SMILE).text), LK_BAKED_PER_EXPRESSION);
    lk_mesh_free(&before), lk_mesh_free(&rest), lk_mesh_free(&after), lk_mesh_free(&replaced);
    json_decref(report);
}

static void faults_are_named_before_the_work(void **state) {
    (void)state;
    const test_path other = scratch_path("other");
    assert_contains(
        expect_likeness(1, "actor", neutral.text, smile.text, smile.text, "-o", other.text).errors,
        "one name");
    assert_contains(expect_likeness(1, "actor", neutral.text, actor.text, "-o", other.text).errors,
                    "scan.json");
    assert_contains(expect_likeness(1, "actor", neutral.text, "-o", neutral.text).errors,
                    "not a likeness-actor folder");
    assert_contains(expect_likeness(2, "actor", neutral.text, "--map-size", "3K", "-o", other.text).errors,
                    "power of two");
    assert_false(path_exists(other.text));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_smile_becomes_a_shape),
                                       cmocka_unit_test(a_correction_survives_and_the_rest_is_kept),
                                       cmocka_unit_test(faults_are_named_before_the_work)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
