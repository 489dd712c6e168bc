// `likeness capture` and `light` on each kind of stage, through the real interfaces.
#include "core/clock.h"
#include "tests/acquire/stand_ins/mock.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define QUICK                                                                                                \
    "\"shooting\": {\"frames_per_s\": 25, \"shutter\": \"1/125\", \"lag_ms\": 14, \"least_lag_ms\": "        \
    "8, \"curtain_ms\": 3"
#define NO_PROJECTOR "\"projector\": null"
#define DMX "\"dmx\": {\"delay_ms\": 30}"

#define RGB_FIXTURES                                                                                         \
    "\"polarizers\": null, \"lights\": {\"geodesic\": 2}, \"dmx\": {\"bits\": 16, \"repeat\": 3}"

static test_path pair_sequence(void) {
    const test_path path = scratch_path("pair.json");
    write_text(path.text, "{\"format\": \"likeness-sequence\", \"version\": 1, \"frames\": [{\"light\": "
                          "\"x\", \"polarization\": \"both\"}]}");
    return path;
}

static void expect(mock *m, int status, const char *part) {
    if (mock_finish(m) != status) fail_msg("status %d: %s%s", m->result.exit_status, m->output, m->errors);
    assert_contains(status ? m->errors : m->output, part);
    assert_false(mock_is_lit(m));
}

static void assert_setting(const body *b, const char *name, const char *value) {
    char file[64];
    (void)snprintf(file, sizeof file, "settings/%s", name);
    char *text = read_bytes(body_path(b, file).text, NULL);
    text[strcspn(text, "\n")] = 0;
    assert_string_equal(text, value);
    free(text);
}

// Lets the next take start at once.
static void rest(const mock *m) {
    const test_path path = scratch_path("%s/session/session.json", m->name);
    json_t *state = json_load_file(path.text, 0, NULL);
    assert_int_equal(json_object_del(state, "last_burst") | json_dump_file(state, path.text, 0), 0);
    json_decref(state);
}

static void flashing_is_confirmed_once_a_sitting(void **state) {
    (void)state;
    mock *m = mock_create("consent", "{" QUICK "}, " NO_PROJECTOR "}");
    m->resets_on_open = false;
    mock_begin(m, "capture", m->session.text, "a", "--no-check");
    expect(m, 1, "flashes 25 times a second, which can trigger a seizure");
    assert_true(m->lit_to_s == 0);
    mock_begin(m, "capture", m->session.text, "a", "--no-check", "--allow-flashing");
    expect(m, 0, "Shot 10 frames");
    assert_setting(&m->cameras[0], "iso", "400");
    assert_setting(&m->cameras[0], "shutterspeed", "1/125");
    assert_setting(&m->cameras[0], "aperture", "11");
    assert_setting(&m->cameras[0], "imageformat", "RAW");
    assert_setting(&m->cameras[0], "capturetarget", "Memory card");
    assert_setting(&m->cameras[1], "shutterspeed", "0.0080s");
    assert_setting(&m->cameras[1], "f-number", "f/11");
    assert_setting(&m->cameras[1], "imagequality", "NEF (Raw)");
    assert_setting(&m->cameras[1], "rawcompression", "Lossless");
    assert_setting(&m->cameras[1], "autoiso", "Off");
    rest(m);
    m->cameras[0].with_jpeg = true;
    mock_begin(m, "capture", m->session.text, "A", "--no-check");
    expect(m, 0, "takes/A-2");
    assert_int_equal(mock_check_take(m, "a", 10), 1);
    assert_int_equal(mock_check_take(m, "A-2", 10), 11);
    assert_true(path_exists(scratch_path("consent/session/takes/A-2/left/009.jpg").text));
    mock_begin(m, "capture", m->session.text, "b", "--no-check", "--new-sitting");
    expect(m, 1, "--allow-flashing");
    // The new sitter has not agreed, so the last one's word no longer holds.
    mock_begin(m, "capture", m->session.text, "b", "--no-check");
    expect(m, 1, "--allow-flashing");
    rest(m);
    mock_begin(m, "capture", m->session.text, "b", "--no-check", "--new-sitting", "--slow", "--sequence",
               pair_sequence().text);
    expect(m, 0, "Shot 2 frames");
    assert_between(m->lit_to_s - m->lit_from_s, 1, 1.1);
    mock_free(m);
}

static void a_camera_that_is_set_wrong_is_refused_by_name(void **state) {
    (void)state;
    mock *m = mock_create("settings", "{" QUICK "}, " NO_PROJECTOR "}");
    m->resets_on_open = false;
    body_mark(&m->cameras[1], "claimed", true);
    mock_begin(m, "capture", m->session.text, "a", "--slow");
    expect(m, 1,
           "camera \"right\": none with serial number 3025518 is attached and switched on; also attached: "
           "Test Camera (another program holds it");
    body_mark(&m->cameras[1], "claimed", false), body_mark(&m->cameras[1], "locked-shutterspeed", true);
    mock_begin(m, "capture", m->session.text, "a", "--slow");
    expect(m, 1, "camera \"right\": shutter is \"0.0040s\", but the stage asks for 1/125");
    body_mark(&m->cameras[1], "locked-shutterspeed", false);
    assert_true(m->lit_to_s == 0);

    // A dial is turned in mid-take.
    mock_begin(m, "capture", m->session.text, "a", "--allow-flashing");
    while (m->running && m->cameras[0].last_id < 3) mock_pump(&m, 1);
    body_set(&m->cameras[0], "iso", "800\n400\n800\n");
    expect(m, 1, "camera \"left\": ISO is \"800\", but the stage asks for 400");
    assert_contains(m->errors, "the photographs are kept in");
    assert_int_equal(count_entries(scratch_path("settings/session/refused/a/left").text), 10);
    assert_false(path_exists(scratch_path("settings/session/takes").text));
    mock_free(m);
}

static void each_kind_of_stage_shoots_what_it_labels(void **state) {
    (void)state;
    const test_path pair = pair_sequence();
    const struct {
        const char *changes, *sequence;
        int frames;
    } kinds[] = {
        {"{" QUICK ", \"fire\": \"usb\"}, " NO_PROJECTOR "}", pair.text, 2},
        {"{" QUICK ", \"fire\": \"usb\"}, " NO_PROJECTOR ", \"polarizers\": {\"switch\": \"shutter\"}, " DMX
         "}",
         pair.text, 2},
        {"{" QUICK ", \"fire\": \"usb\"}, " NO_PROJECTOR ", \"controller\": null, " DMX "}", pair.text, 2},
        {"{" QUICK "}, " NO_PROJECTOR ", " DMX "}", "face", 10},
        {"{" QUICK "}, " NO_PROJECTOR ", " RGB_FIXTURES "}", "face", 5},
        {"{" QUICK "}, " NO_PROJECTOR
         ", \"polarizers\": {\"switch\": \"rotator\", \"servo_us\": [1000, 2000]}}",
         "face-half-spheres", 16}};
    enum { KINDS = sizeof kinds / sizeof *kinds };
    mock *mocks[KINDS];
    for (int i = 0; i < KINDS; i++) {
        mocks[i] = mock_create((char[]){'k', (char)('0' + i), 0}, kinds[i].changes);
        mock_begin(mocks[i], "capture", mocks[i]->session.text, "a", "--no-check", "--allow-flashing",
                   "--sequence", kinds[i].sequence);
    }
    for (int i = 0; i < KINDS; i++)
        while (mocks[i]->running) mock_pump(mocks, KINDS);
    for (int i = 0; i < KINDS; i++) {
        expect(mocks[i], 0, "Shot");
        mock_check_take(mocks[i], "a", kinds[i].frames);
        mock_free(mocks[i]);
    }
}

// The count is reached a frame early, while the last file is still being written.
static void a_doubled_shot_is_found_without_sync_on_a_slow_card(void **state) {
    (void)state;
    const test_path pair = pair_sequence();
    mock *mocks[] = {mock_create("usb", "{" QUICK ", \"fire\": \"usb\"}, " NO_PROJECTOR "}"),
                     mock_create("unsynced", "{\"cameras\": [{\"name\": \"left\", \"serial\": \"4100731\", "
                                             "\"sync\": false}], " NO_PROJECTOR "}")};
    for (int i = 0; i < 2; i++) {
        mocks[i]->cameras[0].writing_s = 0.7, mocks[i]->cameras[0].faults.doubled = 1;
        mock_begin(mocks[i], "capture", mocks[i]->session.text, "a", "--no-check", "--allow-flashing",
                   "--sequence", pair.text);
    }
    while (mocks[0]->running || mocks[1]->running) mock_pump(mocks, 2);
    for (int i = 0; i < 2; i++) {
        expect(mocks[i], 1, "camera \"left\": gave 3 frames");
        mock_free(mocks[i]);
    }
}

static void a_take_cut_short_asks_for_the_projector_to_be_rewound(void **state) {
    (void)state;
    mock *m = mock_create("rewind", "{" QUICK "}}");
    const test_path path = scratch_path("fringes.json");
    write_text(path.text, "{\"format\": \"likeness-sequence\", \"version\": 1, \"frames\": [{\"light\": "
                          "\"dark\"}, {\"light\": \"fringe\"}]}");
    m->cameras[0].faults.skipped = 3;
    mock_begin(m, "capture", m->session.text, "a", "--allow-flashing", "--sequence", path.text);
    expect(m, 1, "set the projector back to its first picture");
    mock_free(m);
}

static void a_high_speed_camera_is_only_triggered(void **state) {
    (void)state;
    mock *m =
        mock_create("fast", "{\"shooting\": {\"frames_per_s\": 120, \"shutter\": \"1/500\", \"lag_ms\": 0, "
                            "\"least_lag_ms\": 0}, \"cameras\": [{\"name\": \"left\", \"external\": true}]}");
    mock_begin(m, "capture", m->session.text, "a", "--allow-flashing", "--sequence", "cycle", "--repeat",
               "5");
    expect(m, 0, "Triggered 40 frames");
    assert_int_equal(m->cameras[0].last_id, 40);
    assert_true(path_exists(scratch_path("fast/session/triggered/a/rig.json").text));
    mock_free(m);
}

static void every_way_out_ends_with_the_lights_off(void **state) {
    (void)state;
    const int signals[] = {SIGINT, SIGTERM, SIGKILL, SIGSTOP};
    enum { WAYS = sizeof signals / sizeof *signals, STAGES = 2 * WAYS };
    mock *mocks[STAGES];
    for (int i = 0; i < STAGES; i++) {
        mocks[i] = mock_create(
            (char[]){'w', (char)('0' + i), 0},
            i < WAYS ? "{\"controller\": {\"watchdog_ms\": 1000}}"
                     : "{\"controller\": null, \"projector\": null, \"shooting\": {\"fire\": \"usb\"}, " DMX
                       "}");
        mock_begin(mocks[i], "light", "--session", mocks[i]->session.text);
    }
    for (int i = 0; i < STAGES; i++) {
        while (mocks[i]->running && !mock_is_lit(mocks[i])) mock_pump(mocks, STAGES);
        if (!mocks[i]->running) fail_msg("%s", mocks[i]->errors);
        assert_int_equal(kill(mocks[i]->program.id, signals[i % WAYS]), 0);
    }
    for (int i = 0; i < STAGES; i++) {
        for (const double end_s = lk_clock_s() + 60; mock_is_lit(mocks[i]) && lk_clock_s() < end_s;)
            mock_pump(mocks, STAGES);
        assert_false(mock_is_lit(mocks[i]));
    }
    for (int i = 0; i < STAGES; i++) {
        if (signals[i % WAYS] == SIGSTOP) {
            assert_int_equal(kill(mocks[i]->program.id, SIGCONT), 0);
            expect(mocks[i], 1, i < WAYS ? "heard nothing for 1000 ms" : "stalled");
        } else {
            assert_int_equal(mock_finish(mocks[i]), -1);
        }
        mock_free(mocks[i]);
    }
}

static void one_light_is_shown_within_its_duty(void **state) {
    (void)state;
    mock *m = mock_create("one", "{}");
    mock_begin(m, "light", "--led", "155", "--parallel", "--seconds", "0.5");
    while (m->running && !mock_is_lit(m)) mock_pump(&m, 1);
    for (int i = 0; i < MEGA_CHANNELS; i++) assert_near(m->light.levels[i], i == 311 ? 6553.5 : 0, 0.6);
    expect(m, 0, "");
    assert_contains(m->errors, "Light 155, parallel: channel 311");
    mock_free(m);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flashing_is_confirmed_once_a_sitting),
        cmocka_unit_test(a_camera_that_is_set_wrong_is_refused_by_name),
        cmocka_unit_test(each_kind_of_stage_shoots_what_it_labels),
        cmocka_unit_test(a_doubled_shot_is_found_without_sync_on_a_slow_card),
        cmocka_unit_test(a_take_cut_short_asks_for_the_projector_to_be_rewound),
        cmocka_unit_test(a_high_speed_camera_is_only_triggered),
        cmocka_unit_test(every_way_out_ends_with_the_lights_off),
        cmocka_unit_test(one_light_is_shown_within_its_duty)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
