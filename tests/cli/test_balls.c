// likeness calibrate lights and polarizers, as a user meets them.
#include "tests/support/ball_take.h"
#include "tests/support/process.h"

#include <stdlib.h>
#include <string.h>

#define CALIBRATE(...) ((const char *const[]){TEST_PROGRAM, "calibrate", __VA_ARGS__, "--threads=1", NULL})

// Looks for each of `words` in the result, or in the complaint.
static void assert_run(const char *const *command, int exit_status, const char *const *words) {
    const test_path output = scratch_path("output.txt"), errors = scratch_path("errors.txt");
    assert_int_equal(process_wait(process_start(command, output.text, errors.text)).exit_status, exit_status);
    char *text = read_bytes(exit_status ? errors.text : output.text, NULL);
    for (; *words; words++) assert_contains(text, *words);
    free(text);
}

static void both_steps_update_the_rig_and_draw(void **state) {
    (void)state;
    ball_take *shot = ball_take_shoot(
        "é session", "lights",
        (ball_stage){
            .keys = ", 'errors': {'dead': [4], 'swapped': [[1, 8]], 'turned': [{'light': 2, 'by_deg': 25}]}",
            .frames = "{'light': 'point', 'led': 'each', 'exposure': 10, 'polarization': 'cross'},"
                      "{'light': 'point', 'led': 'each', 'exposure': 0.1, 'polarization': 'both'}"});
    const char *take = shot->take.text, *rig = shot->sitting.rig_path;
    char *before = read_bytes(rig, NULL);
    assert_run(CALIBRATE("polarizers", take), 1, LK_NAMES("calibrate lights"));
    assert_run(CALIBRATE("lights", take, "--rig", scratch_path("none.json").text), 1,
               LK_NAMES("none.json", "calibrate cameras"));
    char *after = read_bytes(rig, NULL);
    assert_string_equal(before, after);
    free(before), free(after);

    assert_run(CALIBRATE("lights", take), 0,
               LK_NAMES("Placed 41 of 42", "light 4 is dead", "light 1 is swapped with light 8",
                        "left as designed: 4\n", "calibrate color' again"));
    assert_run(CALIBRATE("lights", take, "--json"), 0, LK_NAMES("\"light\": 4, \"fault\": \"dead\""));
    assert_run(CALIBRATE("polarizers", take), 0, LK_NAMES("1 turned wrong", "fault:  light 2 leaks"));
    assert_run(CALIBRATE("polarizers", take, "--json"), 0, LK_NAMES("\"wrong\": [2]"));
    assert_run(
        CALIBRATE("polarizers", "--tune=2", "--readings=1", shot->session.text, "--stage", shot->stage.text),
        0, LK_NAMES("light 2: leak", "turned about 2"));
    ball_take_reread(shot);
    assert_true(shot->sitting.rig.state == LK_RIG_TIED && shot->sitting.rig.light_count == 42);
    assert_near(shot->sitting.rig.cameras[0].polarizer_leak[1], 0.02, 0.006);
    assert_true(path_exists(scratch_path("é session/calibration/lights.png").text));
    assert_true(path_exists(scratch_path("é session/calibration/polarizers.png").text));

    assert_run((const char *const[]){TEST_PROGRAM, "capture", shot->session.text, "evened", "--stage",
                                     shot->stage.text, "--sequence=chart", "--threads=1", NULL},
               0, LK_NAMES("Shot"));
    assert_run(CALIBRATE("lights", scratch_path("é session/takes/evened").text), 1,
               LK_NAMES("an earlier calibration", "the sequence 'lights'"));

    const test_path left = scratch_path("é session/takes/lights/left"),
                    picture = scratch_path("directions.png");
    assert_run(CALIBRATE("lights", left.text, "--focal-px=833", "--picture", picture.text), 0,
               LK_NAMES("Folder 1 has a ball", "no highlight", "the balls differ by"));
    assert_true(path_exists(picture.text));
    ball_take_free(shot);
}

static void wrong_usage_is_named(void **state) {
    (void)state;
    const test_path empty = scratch_path(".");
    assert_run(CALIBRATE("lights"), 2, LK_NAMES("name a take"));
    assert_run(CALIBRATE("lights", empty.text, "--diameter=50"), 2, LK_NAMES("are for a take"));
    assert_run(CALIBRATE("lights", scratch_path("absent").text), 1, LK_NAMES("absent"));
    assert_run(CALIBRATE("polarizers"), 2, LK_NAMES("--tune"));
    assert_run(CALIBRATE("polarizers", empty.text, "--readings=2"), 2, LK_NAMES("goes with --tune"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(both_steps_update_the_rig_and_draw),
                                       cmocka_unit_test(wrong_usage_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
