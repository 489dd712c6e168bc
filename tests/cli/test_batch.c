// likeness batch, and through it likeness actor, on one small session. The tests build on each other.
#include "acquire/virtual/bust/bust.h"
#include "acquire/virtual/photograph.h"
#include "core/clock.h"
#include "core/file.h"
#include "core/formats/actor.h"
#include "core/formats/ply.h"
#include "core/formats/scan.h"
#include "core/formats/take.h"
#include "core/tree.h"
#include "tests/support/program.h"
#include "tests/support/renders.h"
#include "tests/support/sitting.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { HEIGHT_PX = 240, SMILE_UNIT = 12, PATIENCE_S = 300 };

#define SMILE "l'sourire, \xc3\xa0 $(deux) 100%"
#define BATCH "batch", session.text, "-o", out.text, "--map-size=128", "--export=ply", "--threads=1"

static lk_error err;
static lk_asset heads[2]; // the true neutral and smile
static test_path session, out;

// Each sitting has a rig of its own, which its take finds through the link.
static void add_take(const test_path *to, const char *name, const char *sitting) {
    assert_int_equal(symlink(scratch_path("%s/" LK_VIRTUAL_TAKE, sitting).text,
                             scratch_path("%s/takes/%s", strrchr(to->text, '/') + 1, name).text),
                     0);
}

static void label(const char *take, const char *keys) {
    char text[256];
    (void)snprintf(text, sizeof text, "{\"format\": \"likeness-capture\", \"version\": 1, %s}", keys);
    write_text(scratch_path("%s/capture.json", take).text, text);
}

static void find_faulty(const char *take) {
    write_text(scratch_path("%s/verdict.json", take).text,
               "{\"format\": \"likeness-verdict\", \"version\": 1, \"keep\": false}");
}

static void copy_sitting(const char *to, const char *from) {
    assert_ok(lk_tree_share(scratch_path("%s", to).text, scratch_path("%s", from).text, &err), &err);
}

static test_path first_photograph(const char *sitting) {
    lk_take take;
    test_path path;
    assert_ok(lk_take_read_listing(&take, scratch_path("%s/" LK_VIRTUAL_TAKE, sitting).text, NULL, &err),
              &err);
    (void)snprintf(path.text, sizeof path.text, "%s", take.frames[0].path);
    lk_take_free(&take);
    return path;
}

static void shoot_sittings(void) {
    for (int i = 0; i < 2; i++) {
        lk_action_units units = {0};
        lk_bust_options options = lk_bust_for_pictures(HEIGHT_PX);
        units.weights[0][SMILE_UNIT] = units.weights[1][SMILE_UNIT] = 0.6f * (float)i;
        options.action_units = &units;
        assert_ok(lk_bust_create(&heads[i], &options, &lk_one_thread, &err), &err);
        const char *name = i ? "smiling" : "resting";
        shoot_head(scratch_path("%s", name).text, &heads[i], HEIGHT_PX, name, &lk_one_thread);
    }
}

static int set_up(void **state) {
    (void)state;
    session = scratch_path("a session"), out = scratch_path("scans");
    shoot_sittings();
    copy_sitting("broken", "resting");
    assert_int_equal(unlink(first_photograph("broken").text), 0);
    label("resting/" LK_VIRTUAL_TAKE, "\"shot\": \"neutral\", \"time\": 1");
    label("smiling/" LK_VIRTUAL_TAKE, "\"shot\": \"" SMILE "\", \"time\": 2");
    label("broken/" LK_VIRTUAL_TAKE, "\"shot\": \"neutral\", \"time\": 3");
    add_take(&session, "neutral", "resting"), add_take(&session, SMILE "-2", "smiling");
    add_take(&session, "neutral-2", "broken");
    const char *const empty[] = {"board", "turned", "frown", "grin"};
    for (int i = 0; i < 4; i++) write_text(scratch_path("a session/takes/%s/take.json", empty[i]).text, "");
    label("a session/takes/grin", "\"time\": 4"), find_faulty("a session/takes/grin");
    label("a session/takes/board", "\"subject\": \"board\"");
    write_text(scratch_path("a session/takes/notes/list.txt").text, "");
    write_text(scratch_path("a session/shots.json").text,
               "{\"format\": \"likeness-shots\", \"version\": 1, \"shots\": ["
               "{\"name\": \"neutral\", \"prompt\": \"-\"}, {\"name\": \"grin\", \"prompt\": \"-\"},"
               "{\"name\": \"" SMILE "\", \"prompt\": \"-\"},"
               "{\"name\": \"frown\", \"prompt\": \"-\"},"
               "{\"name\": \"turned\", \"prompt\": \"-\", \"turn_deg\": 60, \"merges_into\": \"neutral\"}]}");
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    lk_asset_free(&heads[0]), lk_asset_free(&heads[1]);
    return 0;
}

static lk_mesh read_mesh(const char *name) {
    lk_mesh mesh;
    assert_ok(lk_ply_read(&mesh, scratch_path("scans/assets/actor/%s.ply", name).text, &err), &err);
    return mesh;
}

static void await(const test_path path) {
    for (const double until_s = lk_clock_s() + PATIENCE_S; !path_exists(path.text); lk_clock_sleep(0.002))
        if (lk_clock_s() > until_s) fail_msg("%s did not appear", path.text);
}

static uint64_t stamp_of(const test_path path) {
    uint64_t stamp = 0;
    lk_tree_stamp(&stamp, path.text);
    return stamp;
}

// The names of the steps that a run would do, each with a space after it.
static test_path due_steps(const char *option) {
    json_t *plan = json_loads(expect_likeness(0, BATCH, "--list", "--json", option).output, 0, NULL), *step;
    test_path names = {0};
    size_t index, length = 0;
    json_array_foreach(json_object_get(plan, "steps"), index,
                       step) if (json_is_false(json_object_get(step, "done"))) length +=
        (size_t)sprintf(names.text + length, "%s ", lk_json_text_of(step, "name"));
    json_decref(plan);
    return names;
}

static void the_list_has_the_dependencies_and_writes_nothing(void **state) {
    (void)state;
    const program_outcome ran = expect_likeness(0, BATCH, "--list", "--json");
    assert_contains(ran.output,
                    "\"--step=merge:neutral\"], \"after\": [\"scan:neutral\", \"scan:neutral-2\", "
                    "\"scan:turned\"]");
    assert_contains(ran.output, "\"scan:frown\", \"merge:neutral\"]");
    assert_contains(ran.output, "\"--step=export:ply\"], \"after\": [\"actor\"]");
    assert_null(strstr(ran.output, "board"));
    assert_null(strstr(expect_likeness(0, BATCH, "--list", "--keepers-only").output, "scan:neutral "));
    assert_false(path_exists(out.text));
}

static void a_killed_run_takes_its_steps_with_it(void **state) {
    (void)state;
    const test_path log = scratch_path("killed.txt");
    const process running = process_start((const char *[]){TEST_PROGRAM, BATCH, NULL}, log.text, log.text);
    test_path begun;
    assert_ok(lk_path_join(begun.text, out.text, "assets/.steps/scan:" SMILE "-2.json", &err), &err);
    await(begun);
    assert_int_equal(kill(running.id, SIGKILL), 0);
    assert_int_equal(process_wait(running).signal, SIGKILL);
    const int lock = open(scratch_path("scans/assets/.steps/scan:%s-2.lock", SMILE).text, O_RDWR);
    assert_int_equal(flock(lock, LOCK_EX), 0);
    (void)close(lock);
    assert_true(path_exists(scratch_path("scans/neutral/mesh.ply").text));
    assert_false(path_exists(scratch_path("scans/%s-2", SMILE).text));
    const program_outcome ran = expect_likeness(1, BATCH, "--step=summary");
    assert_contains(ran.output, "-2 FAILED: it did not finish");
    assert_contains(ran.output, "scan:frown FAILED: it has not been run");
}

static void the_next_run_goes_on_past_bad_takes(void **state) {
    (void)state;
    const uint64_t before = stamp_of(scratch_path("scans/neutral"));
    write_text(scratch_path("scans/assets/actor/corrections/smiel.json").text, "{}");
    // The faulty grin is rescued, and so reaches the actor, which cannot read its correction.
    expect_likeness(1, BATCH, "--step=scan:grin");
    copy_sitting("scans/grin", "scans/neutral");
    write_text(scratch_path("scans/assets/actor/corrections/grin.json").text, "[");
    const program_outcome ran = expect_likeness(1, BATCH);
    assert_true(before == stamp_of(scratch_path("scans/neutral")));
    assert_contains(ran.errors, "4 of 9 steps failed");
    assert_contains(ran.errors, "steps done; at actor");
    const char *const lines[] = {"3 of 6 takes reconstructed",
                                 "actor LEFT OUT grin",
                                 "scan:neutral-2 FAILED",
                                 "merge:neutral skipped",
                                 "actor has an earlier take in place of scan:neutral-2",
                                 "actor lacks the shot frown",
                                 "board is passed over",
                                 "notes is passed over",
                                 "smiel.json was not used"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) assert_contains(ran.output, lines[i]);
    assert_null(strstr(ran.output, "grin.json was not used"));
    assert_int_equal(count_entries(out.text), 4); // and nothing that the killed run left
    assert_true(path_exists(scratch_path("scans/assets/export/actor.ply").text));
    json_t *summary = json_load_file(scratch_path("scans/assets/summary/batch.json").text, 0, NULL);
    assert_int_equal(lk_json_number_of(summary, "failed"), 4);
    json_decref(summary);
}

static void the_contact_sheet_has_faces_and_failures(void **state) {
    (void)state;
    lk_image sheet = read_png_codes(scratch_path("scans/assets/summary/contact.png").text);
    const int centres[][2] = {
        {134, 220}, {388, 220}, {642, 310}}; // the neutral, the smile and the bad retake
    for (int i = 0; i < 3; i++) {
        const lk_vec3 color = lk_image_get3(&sheet, lk_image_index(&sheet, centres[i][0], centres[i][1]));
        assert_between(color.y / color.x, i < 2 ? 0.5 : 0.1, i < 2 ? 0.95 : 0.3);
    }
    lk_image_free(&sheet);
}

static void a_smile_becomes_a_shape_named_after_its_shot(void **state) {
    (void)state;
    lk_mesh rest = read_mesh("neutral"), smiling = read_mesh("shapes/" SMILE);
    double error_mm = 0, count = 0;
    for (size_t v = 0; v < rest.vertex_count; v++) { // the sitter has the template's vertices first
        const lk_vec3 truth = lk_sub(heads[1].mesh.positions_mm[v], heads[0].mesh.positions_mm[v]);
        if (lk_length(truth) > 1)
            error_mm += lk_length(lk_sub(lk_sub(smiling.positions_mm[v], rest.positions_mm[v]), truth)),
                count++;
    }
    assert_between(error_mm / count, 0, 0.6); // half a pixel
    assert_true(path_exists(scratch_path("scans/assets/actor/shapes/%s.png", SMILE).text));
    assert_contains(expect_likeness(0, "info", scratch_path("scans/assets/actor").text).output,
                    "eyeLookUpLeft");
    lk_mesh_free(&rest), lk_mesh_free(&smiling);
}

static void remove_take(const char *name) {
    assert_int_equal(rename(scratch_path("a session/takes/%s", name).text, scratch_path("%s", name).text), 0);
}

static void a_faulty_take_fails_nothing_if_its_shot_has_a_keeper(void **state) {
    (void)state;
    remove_take("turned"), remove_take("frown");
    find_faulty("a session/takes/neutral-2");
    assert_contains(expect_likeness(0, BATCH, "--scans-only").output, "scan:neutral-2 is faulty, but");
    assert_contains(expect_likeness(0, BATCH, "--step=scan:neutral-2").output, "Skipped");
    remove_take("neutral-2");
}

static void only_what_changed_is_due(void **state) {
    (void)state;
    write_text(scratch_path("resting/" LK_VIRTUAL_TAKE "/verdict.json").text, "{}");
    assert_contains(expect_likeness(1, BATCH).output, "Ran 0 of 5 steps");
    assert_string_equal(due_steps("--map-size=256").text, "actor export:ply summary ");
    assert_string_equal(due_steps("--detail=0.5").text,
                        "scan:neutral scan:" SMILE "-2 scan:grin actor export:ply summary ");
    assert_int_equal(rename(scratch_path("scans/assets/export/actor_ply").text, scratch_path("maps").text),
                     0);
    assert_string_equal(due_steps("-q").text, "export:ply summary ");
    const test_path correction = scratch_path("scans/assets/actor/corrections/neutral.json");
    write_text(correction.text, "{}");
    assert_string_equal(due_steps("-q").text, "actor export:ply summary ");
    assert_int_equal(unlink(correction.text), 0);
}

static void a_correction_survives_and_the_rest_is_kept(void **state) {
    (void)state;
    const test_path smile = scratch_path("scans/%s-2", SMILE), actor = scratch_path("scans/assets/actor");
    test_path named[2];
    assert_ok(lk_path_format(named[0].text, &err, "%s=%s", SMILE, smile.text), &err);
    assert_ok(lk_path_format(named[1].text, &err, "again=%s", smile.text), &err);
    lk_mesh before = read_mesh("shapes/" SMILE), rest = read_mesh("neutral");
    assert_int_equal(link(scratch_path("scans/assets/actor/neutral.obj").text,
                          scratch_path("scans/assets/actor/corrections/Again.OBJ").text),
                     0);
    assert_contains(expect_likeness(0, "actor", scratch_path("scans/neutral").text, named[0].text,
                                    named[1].text, "-o", actor.text, "--map-size", "128", "--threads", "1",
                                    "--json")
                        .output,
                    "\"kept\": 1,");
    lk_mesh after = read_mesh("shapes/" SMILE), replaced = read_mesh("shapes/again");
    for (size_t v = 0; v < rest.vertex_count; v++) {
        assert_near(lk_length(lk_sub(after.positions_mm[v], before.positions_mm[v])), 0, 1e-4);
        assert_near(lk_length(lk_sub(replaced.positions_mm[v], rest.positions_mm[v])), 0, 1e-4);
    }
    assert_int_equal(count_entries(scratch_path("scans/assets/actor/corrections").text), 3);
    assert_int_equal(count_entries(scratch_path("scans/assets/actor/maps/%s", SMILE).text),
                     LK_BAKED_PER_EXPRESSION);
    lk_mesh_free(&before), lk_mesh_free(&rest), lk_mesh_free(&after), lk_mesh_free(&replaced);
}

static void an_actors_faults_are_named_before_the_work(void **state) {
    (void)state;
    const test_path other = scratch_path("other"), neutral = scratch_path("scans/neutral");
    assert_contains(
        expect_likeness(1, "actor", neutral.text, neutral.text, neutral.text, "-o", other.text).errors,
        "one name");
    assert_contains(expect_likeness(1, "actor", neutral.text, session.text, "-o", other.text).errors,
                    "scan.json");
    assert_contains(expect_likeness(1, "actor", neutral.text, "-o", neutral.text).errors,
                    "not a likeness-actor folder");
    assert_contains(expect_likeness(2, "actor", neutral.text, "--map-size", "3K", "-o", other.text).errors,
                    "power of two");
    assert_false(path_exists(other.text));
}

static void a_new_photograph_or_rig_is_noticed(void **state) {
    (void)state;
    assert_string_equal(due_steps("--scans-only").text, "summary ");
    assert_int_equal(utimensat(AT_FDCWD, first_photograph("smiling").text, NULL, 0), 0);
    assert_string_equal(due_steps("--scans-only").text, "scan:" SMILE "-2 summary ");
    FILE *rig = fopen(scratch_path("resting/rig.json").text, "a");
    assert_true(fputc(' ', rig) != EOF && !fclose(rig));
    assert_string_equal(due_steps("--scans-only").text, "scan:neutral scan:" SMILE "-2 summary ");
}

static void the_list_runs_and_a_rescued_take_counts(void **state) {
    (void)state;
    const test_path other = scratch_path("second"), scans = scratch_path("second scans"),
                    script = scratch_path("run");
    assert_int_equal(unlink(scratch_path("broken/" LK_VIRTUAL_TAKE "/capture.json").text), 0);
    add_take(&other, "a\n'$(b)'", "broken");
    write_text(script.text, expect_likeness(0, "batch", other.text, "-o", scans.text, "--list").output);
    const program_outcome ran =
        program_expect(1, program_run((const char *[]){"/bin/sh", script.text, NULL}));
    assert_contains(ran.output, "scan:a?'$(b)' FAILED");
    assert_contains(ran.output, "there is no actor: the shot neutral has no take");
    copy_sitting("second scans/a\n'$(b)'", "scans/neutral");
    assert_contains(expect_likeness(0, "batch", other.text, "-o", scans.text, "--json").output,
                    "\"rescued\": true");
}

static void nothing_of_the_users_is_replaced(void **state) {
    (void)state;
    const test_path mine = scratch_path("mine"), scan = scratch_path("mine/neutral/notes.txt"),
                    asset = scratch_path("mine/assets/logo.png");
    write_text(scan.text, "mine"), write_text(asset.text, "mine");
    assert_contains(expect_likeness(1, "batch", session.text, "-o", mine.text).errors,
                    "logo.png, and no batch made it");
    assert_int_equal(unlink(asset.text), 0);
    assert_contains(expect_likeness(1, "batch", session.text, "-o", mine.text, "--step=scan:neutral").errors,
                    "not replaced");
    assert_int_equal(count_entries(scratch_path("mine/neutral").text), 1);
    assert_contains(
        expect_likeness(1, "batch", session.text, "-o", scratch_path("a session/takes").text).errors,
        "the takes themselves");
    assert_contains(expect_likeness(1, "batch", mine.text, "-o", out.text).errors, "has no takes");
    assert_contains(expect_likeness(1, BATCH, "--template=absent.obj").errors, "absent.obj");
    assert_contains(expect_likeness(2, BATCH, "--wait").errors, "need --slurm");
}

static void a_sitting_is_followed(void **state) {
    (void)state;
    const test_path live = scratch_path("live"), scans = scratch_path("live scans"),
                    log = scratch_path("watch.txt");
    test_path sheet, scan;
    assert_ok(lk_folder_make(live.text, &err), &err);
    assert_ok(lk_path_join(sheet.text, scans.text, "assets/summary/contact.png", &err), &err);
    assert_ok(lk_path_join(scan.text, scans.text, "neutral/" LK_SCAN_MANIFEST, &err), &err);
    const process running = process_start((const char *[]){TEST_PROGRAM, "batch", live.text, "-o", scans.text,
                                                           "--watch", "--draft", "--threads=1", NULL},
                                          log.text, scratch_path("watch errors.txt").text);
    await(sheet);
    add_take(&live, "neutral", "resting");
    await(scan);
    bool summed_up = false;
    for (const double until_s = lk_clock_s() + PATIENCE_S; !summed_up && lk_clock_s() < until_s;) {
        lk_clock_sleep(0.01);
        char *said = read_bytes(log.text, NULL);
        summed_up = strstr(said, "1 of 1 take reconstructed\n  the actor waits");
        free(said);
    }
    assert_int_equal(kill(running.id, SIGTERM), 0);
    assert_int_equal(process_wait(running).exit_status, 0);
    assert_true(summed_up);
    assert_int_equal(count_entries(live.text), 1); // no lock, and nothing else
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_list_has_the_dependencies_and_writes_nothing),
                                       cmocka_unit_test(a_killed_run_takes_its_steps_with_it),
                                       cmocka_unit_test(the_next_run_goes_on_past_bad_takes),
                                       cmocka_unit_test(the_contact_sheet_has_faces_and_failures),
                                       cmocka_unit_test(a_smile_becomes_a_shape_named_after_its_shot),
                                       cmocka_unit_test(a_faulty_take_fails_nothing_if_its_shot_has_a_keeper),
                                       cmocka_unit_test(only_what_changed_is_due),
                                       cmocka_unit_test(a_correction_survives_and_the_rest_is_kept),
                                       cmocka_unit_test(an_actors_faults_are_named_before_the_work),
                                       cmocka_unit_test(a_new_photograph_or_rig_is_noticed),
                                       cmocka_unit_test(the_list_runs_and_a_rescued_take_counts),
                                       cmocka_unit_test(nothing_of_the_users_is_replaced),
                                       cmocka_unit_test(a_sitting_is_followed)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
