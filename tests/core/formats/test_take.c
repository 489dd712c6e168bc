#include "core/formats/take.h"

#include "tests/support/documents.h"

#include <string.h>
#include <unistd.h>

#define FOLDER "séance 1/takes/a"

static const char sample_take[] =
    "{'format': 'likeness-take', 'version': 1, 'rig': '../../rig.json', 'frames': [\n"
    " {'camera': 'left', 'file': 'cam/0.dng', 'light': 'full', 'polarization': 'cross'},\n"
    " {'camera': 'right', 'file': 'cam/1.dng', 'light': '-x', 'polarization': 'parallel'},\n"
    " {'camera': 'left', 'file': 'cam/2.dng', 'light': 'point', 'led': 2, 'exposure': 24},\n"
    " {'camera': 'left', 'file': 'cam/3.dng', 'light': 'custom', 'levels': [0.1, 0, 1, 0.5]},\n"
    " {'camera': 'left', 'file': 'cam/4.dng', 'light': 'fringe', 'pattern': 7, 'encoding': 'linear'},\n"
    " {'camera': 'left', 'file': 'cam/5.dng', 'light': 'dark'},\n"
    " {'camera': 'left', 'file': 'cam/6.dng', 'light': 'y', 'levels': [0, 1, 0, 0]}]}\n";

static const char last_lighting[] = "'light': 'y', 'levels': [0, 1, 0, 0]";

static test_path take_path(void) { return scratch_path(FOLDER "/take.json"); }

static int make_session(void **state) {
    (void)state;
    write_edited(scratch_path("séance 1/rig.json").text, sample_rig, "", "");
    write_edited(scratch_path("séance 1/unlit.json").text, sample_rig, "'lights'", "'unused'");
    for (int i = 0; i < 7; i++) write_text(scratch_path(FOLDER "/cam/%d.dng", i).text, "");
    write_text(scratch_path(FOLDER "/twin.dng").text, "");
    write_text(scratch_path(FOLDER "/TWIN.dng").text, "");
    test_path first = scratch_path(FOLDER "/cam/0.dng");
    return symlink(first.text, scratch_path(FOLDER "/soft.dng").text) ||
           link(first.text, scratch_path(FOLDER "/hard.dng").text);
}

static lk_take read_edited(const char *old, const char *new) {
    write_edited(take_path().text, sample_take, old, new);
    lk_take take;
    lk_error err;
    assert_ok(lk_take_read(&take, scratch_path(FOLDER).text, NULL, &err), &err);
    return take;
}

static void assert_is_sample(const lk_take *take) {
    assert_int_equal(take->frame_count, 7);
    const lk_frame *frames = take->frames;
    assert_string_equal(take->path, take_path().text);
    assert_string_equal(frames[1].path, scratch_path(FOLDER "/cam/1.dng").text);
    assert_true(frames[0].camera == 0 && frames[0].polarization == LK_CROSS && frames[0].exposure == 1);
    assert_true(frames[1].camera == 1 && frames[1].polarization == LK_PARALLEL &&
                frames[1].light == LK_LIGHT_MINUS_X);
    assert_true(frames[2].led == 2 && frames[2].exposure == 24 && frames[2].polarization == LK_UNPOLARIZED);
    assert_true(frames[4].pattern == 7 && frames[4].linear && !frames[3].linear);
    assert_true(!frames[4].levels && !frames[5].levels);
    const float levels[7][4] = {
        {1, 1, 1, 1}, {0, 0.5f, 0.5f, 1}, {0, 0, 1, 0}, {0.1f, 0, 1, 0.5f}, [6] = {0, 1, 0, 0}};
    for (int i = 0; i < 7; i++)
        for (int light = 0; light < 4 && i != 4 && i != 5; light++)
            assert_near(frames[i].levels[light], levels[i][light], 1e-6);
}

static void resolves_labels_to_levels_and_writes_them_back(void **state) {
    (void)state;
    lk_take take = read_edited("", "");
    assert_is_sample(&take);
    lk_error err;
    assert_ok(lk_take_write(take_path().text, &take, "../../rig.json", &err), &err);
    lk_take_free(&take);
    assert_ok(lk_take_read(&take, take_path().text, NULL, &err), &err);
    assert_is_sample(&take);
    lk_take_free(&take);
}

static void reads_takes_written_on_other_systems(void **state) {
    (void)state;
    const char *const edits[][2] = {{"cam/1.dng", "cam\\\\1.dng"},
                                    {"cam/1.dng", "CAM/1.DNG"},
                                    {"../../rig.json", "..\\\\..\\\\Rig.JSON"},
                                    {"'-x'", "'-X'"},
                                    {"'right'", "'Right'"},
                                    {"'parallel'", "'PARALLEL'"},
                                    {"'led': 2", "'led': 2.0"},
                                    {"'dark'", "'dark', 'polarization': null, 'levels': [0, 0, 0, 0]"}};
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        lk_take take = read_edited(edits[i][0], edits[i][1]);
        assert_is_sample(&take);
        lk_take_free(&take);
    }
}

static void accepts_frames_that_differ_in_any_way(void **state) {
    (void)state;
    const char *const lightings[] = {"'light': 'dark'",
                                     "'light': 'custom', 'levels': [0.1, 0, 1, 0.6]",
                                     "'light': 'full', 'polarization': 'cross', 'exposure': 2",
                                     "'light': 'full'",
                                     "'light': 'point', 'led': 1, 'exposure': 24",
                                     "'light': 'fringe', 'pattern': 8",
                                     "'light': '-x', 'polarization': 'parallel'"};
    for (size_t i = 0; i < sizeof lightings / sizeof *lightings; i++) {
        lk_take take = read_edited(last_lighting, lightings[i]);
        assert_int_equal(take.frame_count, 7);
        lk_take_free(&take);
    }
}

static void another_rig_stands_in_for_a_lost_one(void **state) {
    (void)state;
    write_edited(take_path().text, sample_take, "../../rig.json", "lost.json");
    lk_take take;
    lk_error err;
    assert_ok(lk_take_read(&take, take_path().text, scratch_path("séance 1/rig.json").text, &err), &err);
    assert_is_sample(&take);
    lk_take_free(&take);
}

static lk_status read_and_check(const char *path, lk_error *err) {
    lk_take take;
    lk_status status = lk_take_read(&take, path, NULL, err);
    if (status) assert_int_equal(take.frame_count, 0);
    for (int i = 0; i < take.frame_count; i++) {
        const lk_frame *frame = &take.frames[i];
        assert_in_range(frame->camera, 0, take.rig.camera_count - 1);
        assert_in_range(frame->led, 0, take.rig.light_count - 1);
        assert_true(path_exists(frame->path) && isfinite(1 / frame->exposure));
        for (int k = 0; frame->levels && k < take.rig.light_count; k++)
            assert_between(frame->levels[k], 0, 1e6);
    }
    lk_take_free(&take);
    return status;
}

static void names_the_frame_and_the_cause(void **state) {
    (void)state;
    const spoiling spoilings[] = {
        {"'version': 1", "'version': 3", "likeness-take version 3", "newer"},
        {"../../rig.json", "lost.json", "lost.json", "No such file"},
        {"'frames'", "'frames': [], 'old'", "frames", "a list of 0"},
        {"cam/3.dng", "cam/9.dng", "frames[3].file", "cam/9.dng: No such file"},
        {"cam/3.dng", "cam", "frames[3].file", "not a regular file"},
        {"cam/3.dng", "Twin.dng", "frames[3].file", "differ only in letter case"},
        {"cam/3.dng", "cam/0.dng", "frames[3].file", "cam/0.dng is listed twice: frames[0]"},
        {"cam/3.dng", "./cam/../cam/0.DNG", "frames[3].file", "listed twice"},
        {"cam/3.dng", "soft.dng", "soft.dng", "listed twice"},
        {"cam/3.dng", "hard.dng", "hard.dng", "listed twice"},
        {last_lighting, "'light': 'full', 'polarization': 'cross'", "6.dng", "listed twice: frames[0]"},
        {last_lighting, "'light': 'fringe', 'pattern': 7", "frames[6]", "listed twice: frames[4]"},
        {last_lighting, "'light': 'custom', 'levels': [0.1, 0, 1, 0.5]", "frames[6]", "twice: frames[3]"},
        {"'right'", "'top'", "frames[1].camera", "is \"top\", expected \"left\" or \"right\""},
        {"'-x'", "'+x'", "frames[1].light", "expected \"full\", \"x\""},
        {"'parallel'", "'linear'", "frames[1].polarization", "\"cross\" or \"parallel\""},
        {"polarization", "polarisation", "frames[0]", "spelt \"polarization\""},
        {"'led': 2", "'led': 4", "frames[2].led", "from 0 to 3"},
        {"'led': 2,", "", "frames[2].led", "missing"},
        {"'pattern': 7,", "", "frames[4].pattern", "missing"},
        {"24", "0", "frames[2].exposure", "is 0"},
        {"1, 0.5]", "1]", "frames[3].levels", "a list of 3, expected a level for each of the rig's 4 lights"},
        {"1, 0.5]", "1, -0.5]", "frames[3].levels[3]", "is -0.5"},
        {", 'levels': [0.1, 0, 1, 0.5]", "", "frames[3].levels", "missing"},
        {"[0, 1, 0, 0]", "[0, 0, 0, 0]", "frames[6].levels", "all 0"},
        {"'y'", "'dark'", "frames[6].levels", "turn lights on"},
        {"'linear'", "'log'", "frames[4].encoding", "\"linear\""},
        {"rig.json", "unlit.json", "frames[2].light", "the rig has no \"lights\""},
    };
    assert_refusals(read_and_check, take_path().text, sample_take, spoilings,
                    sizeof spoilings / sizeof *spoilings);
    lk_error err;
    assert_fails(read_and_check(scratch_path("séance 1").text, &err), LK_BAD_INPUT, &err,
                 "1/take.json: No such");
}

static void survives_damage(void **state) {
    (void)state;
    write_edited(take_path().text, sample_take, "", "");
    fuzz_file(read_and_check, take_path().text, 3000);
}

static void reads_a_real_take(void **state) {
    (void)state;
    test_path path = shared_path("data/olat-diligent-cat/takes/main");
    lk_take take;
    lk_error err;
    assert_ok(lk_take_read(&take, path.text, NULL, &err), &err);
    assert_int_equal(take.frame_count, 96);
    assert_true(take.frames[95].linear && take.frames[95].levels[95] == 1);
    lk_take_free(&take);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(resolves_labels_to_levels_and_writes_them_back),
        cmocka_unit_test(reads_takes_written_on_other_systems),
        cmocka_unit_test(accepts_frames_that_differ_in_any_way),
        cmocka_unit_test(another_rig_stands_in_for_a_lost_one),
        cmocka_unit_test(names_the_frame_and_the_cause),
        cmocka_unit_test(survives_damage),
        cmocka_unit_test(reads_a_real_take),
    };
    return cmocka_run_group_tests(tests, make_session, NULL);
}
