// The compiled firmware, spoken to directly. Every time here is the simulated processor's own.
#include "acquire/devices/compile.h"
#include "acquire/label.h"
#include "acquire/protocol/messages.h"
#include "core/formats/lighting.h"
#include "tests/acquire/stand_ins/mock.h"

#include <stdlib.h>

typedef struct {
    mock *m;
    lk_program program;
    lk_script script;
    lk_packet_receiver receiver;
    lk_report report;
    uint8_t serial;
} bench;

static void wait_s(bench *b, double seconds) {
    for (const double end_s = b->m->controller.time_s + seconds; b->m->controller.time_s < end_s;) {
        mock_advance(b->m);
        mega *c = &b->m->controller;
        for (size_t i = 0; i < c->output_size; i++)
            if (lk_packet_receive(&b->receiver, c->output[i]) == sizeof b->report)
                memcpy(&b->report, b->receiver.bytes, sizeof b->report);
        c->output_size = 0;
    }
}

// It is asked once only: no byte may be lost, even while the LEDs are being sent their levels.
static lk_answer ask(bench *b, int what, unsigned number, const void *bytes, size_t size) {
    b->serial = b->serial % 255 + 1;
    lk_request request = {.serial = b->serial, .ask = (uint8_t)what, .number = (uint16_t)number};
    uint8_t wire[LK_PACKET_MAX_WIRE_BYTES];
    if (size) memcpy(request.bytes, bytes, size);
    mega_send(&b->m->controller, wire, lk_packet_encode(wire, &request, LK_REQUEST_HEAD_BYTES + size));
    for (int i = 0; i < 200 && b->report.serial != b->serial; i++) wait_s(b, 0.0004);
    assert_int_equal(b->report.serial, b->serial);
    return (lk_answer)b->report.answer;
}

static lk_answer load(bench *b) {
    const uint32_t size = lk_script_size(&b->script.head), crc = lk_crc32(0, b->script.bytes, size);
    for (uint32_t at = 0; at < size; at += 96)
        assert_int_equal(ask(b, LK_ASK_LOAD, at, b->script.bytes + at, size - at < 96 ? size - at : 96),
                         LK_ANSWER_OK);
    return ask(b, LK_ASK_VERIFY, size, &crc, sizeof crc);
}

static bench *set_up(const char *changes, const char *sequence_name, int repeat) {
    static int count;
    char name[16];
    (void)snprintf(name, sizeof name, "stage%d", count++);
    bench *b = calloc(1, sizeof *b);
    b->m = mock_create(name, changes);
    for (int i = 0; i < MOCK_CAMERAS; i++)
        b->m->cameras[i].shutter_s -= 0.0006; // a release is seen that late
    lk_sequence sequence;
    lk_rig rig;
    lk_error err;
    assert_ok(lk_sequence_read(&sequence, sequence_name, &err), &err);
    sequence.repeat = repeat;
    assert_ok(lk_label_rig(&rig, b->m->session.text, &b->m->stage, &sequence, &err), &err);
    assert_ok(lk_program_make(&b->program, &sequence, &b->m->stage, &rig, false, &err), &err);
    assert_ok(lk_compile_program(&b->script, &b->program, &b->m->stage, &err), &err);
    lk_rig_free(&rig), lk_sequence_free(&sequence);
    wait_s(b, 0.02);
    assert_int_equal(ask(b, LK_ASK_HELLO, 0, NULL, 0), LK_ANSWER_OK);
    return b;
}

static void tear_down(bench *b) {
    assert_int_equal(b->m->controller.spoilt_latches, 0);
    lk_program_free(&b->program), mock_free(b->m), free(b);
}

static void start(bench *b) {
    assert_int_equal(load(b), LK_ANSWER_OK);
    assert_int_equal(ask(b, LK_ASK_START, b->report.run + 1u, NULL, 0), LK_ANSWER_OK);
}

static void play(bench *b) {
    start(b);
    while (b->report.state == LK_RUN_GOING) wait_s(b, 0.0023), ask(b, LK_ASK_REPORT, 0, NULL, 0);
    wait_s(b, 0.002);
    assert_false(mock_is_lit(b->m));
    assert_int_equal(mega_pins(&b->m->controller, 'A') | mega_pins(&b->m->controller, 'C'), 0);
}

static void assert_photographs(const bench *b) {
    assert_int_equal(b->report.state, LK_RUN_DONE);
    for (const body *camera = b->m->cameras; camera < b->m->cameras + b->m->stage.camera_count; camera++) {
        assert_int_equal(camera->pending_count, lk_program_frames(&b->program));
        for (int i = 0; i < camera->pending_count; i++) {
            assert_false(camera->pending[i].photo.blurred);
            mock_check_light(b->m, &b->program.steps[i % b->program.step_count].frame,
                             &camera->pending[i].photo.light);
        }
    }
}

static void the_face_sequence_ends_within_three_seconds(void **state) {
    (void)state;
    const char *const modes[] = {"{\"shooting\": {\"step\": \"clock\"}}",
                                 "{\"shooting\": {\"step\": \"sync\"}}"};
    for (int i = 0; i < 2; i++) {
        bench *b = set_up(modes[i], "face", 1);
        assert_int_equal(b->program.step_count, 15);
        assert_int_equal(b->script.head.pattern_count, 4); // each gradient once, for both banks
        play(b);
        assert_photographs(b);
        const double lit_s = b->m->lit_to_s - b->m->lit_from_s;
        print_message("%s: %.3f s, %u bytes\n", modes[i], lit_s, lk_script_size(&b->script.head));
        assert_between(lit_s, 2.8, 3);
        assert_near(b->report.lit_us / 1e6, lit_s, 0.005);
        tear_down(b);
    }
}

static void a_lighting_changes_within_five_milliseconds(void **state) {
    (void)state;
    bench *b = set_up("{\"shooting\": {\"frames_per_s\": 240, \"shutter\": \"1/500\", \"lag_ms\": 0, "
                      "\"least_lag_ms\": 0, \"curtain_ms\": 0},"
                      "\"cameras\": [{\"name\": \"left\", \"external\": true}]}",
                      "cycle", 6);
    b->m->cameras[0].period_s = 0;
    const mega *c = &b->m->controller;
    b->script.head.period_us = b->script.head.interval_us = 0; // as fast as it can go
    play(b);
    assert_photographs(b);
    assert_int_equal(mega_baud(c), LK_BAUD);
    const double wire_s = 8.0 * MEGA_CHAIN_BYTES * c->spi_divider / 16e6;
    // All that lies between one exposure and the next release: building the levels, sending them, and
    // settling.
    const double change_s = b->report.lit_us / 1e6 / lk_program_frames(&b->program) - 0.002;
    print_message("SPI at 16/%d MHz: %.2f ms of bits, %.2f ms with the gaps, of up to %.1f bits; %.2f ms a "
                  "change; %d bytes of RAM to spare\n",
                  c->spi_divider, 1e3 * wire_s, 1e3 * c->longest_send_s, c->longest_gap_bits, 1e3 * change_s,
                  mega_spare_bytes(c));
    assert_between(c->longest_send_s, wire_s, change_s);
    assert_between(change_s, 0, 0.005);
    assert_between(c->longest_gap_bits, 1, 6); // the chips latch at 8
    assert_between(mega_spare_bytes(c), 128, 8192);
    tear_down(b);
}

static void a_cycle_keeps_its_pace(void **state) {
    (void)state;
    bench *b = set_up("{\"shooting\": {\"frames_per_s\": 120, \"shutter\": \"1/500\", \"lag_ms\": 0, "
                      "\"least_lag_ms\": 0, \"curtain_ms\": 0},"
                      "\"cameras\": [{\"name\": \"left\", \"external\": true}]}",
                      "cycle", 15);
    play(b);
    assert_photographs(b);
    assert_near(b->report.lit_us / 1e6, 119.0 / 120 + 0.002, 0.005);
    tear_down(b);
}

static void every_light_alone_in_both_banks_fits(void **state) {
    (void)state;
    const test_path path = scratch_path("each.json");
    write_text(path.text, "{\"format\": \"likeness-sequence\", \"version\": 1, \"frames\": [{\"light\": "
                          "\"point\", \"led\": \"each\", \"exposure\": 20, \"polarization\": \"both\"}]}");
    bench *b = set_up("{\"shooting\": {\"frames_per_s\": 120, \"shutter\": \"1/500\", \"lag_ms\": 0, "
                      "\"least_lag_ms\": 0, \"curtain_ms\": 0},"
                      "\"cameras\": [{\"name\": \"left\", \"external\": true}]}",
                      path.text, 1);
    assert_int_equal(b->program.step_count, 312);
    assert_int_equal(b->script.head.pattern_count, 0);
    play(b);
    assert_photographs(b);
    tear_down(b);
}

#define QUICK                                                                                                \
    "\"shooting\": {\"frames_per_s\": 25, \"shutter\": \"1/125\", \"lag_ms\": 14, \"least_lag_ms\": "        \
    "8, \"curtain_ms\": 3"

static void filters_are_turned_and_waited_for(void **state) {
    (void)state;
    const char *const stages[] = {
        "{" QUICK
        "}, \"polarizers\": {\"switch\": \"rotator\", \"servo_us\": [1000, 1900], \"switch_ms\": 150}}",
        "{" QUICK "}, \"polarizers\": {\"switch\": \"shutter\", \"switch_ms\": 45}}"};
    for (int i = 0; i < 2; i++) {
        bench *b = set_up(stages[i], "face-no-projector", 1);
        play(b);
        assert_photographs(b);
        tear_down(b);
    }
}

static void a_wayward_shutter_is_named(void **state) {
    (void)state;
    const struct {
        const char *stage;
        body_faults faults;
        double lag_s;
        lk_run_fault fault;
        int frame;
    } cases[] = {{"{" QUICK "}}", {.skipped = 3}, 0.012, LK_FAULT_MISSED, 2},
                 {"{" QUICK "}}", {.doubled = 2}, 0.012, LK_FAULT_UNBIDDEN, 2},
                 {"{" QUICK "}}", {0}, 0.001, LK_FAULT_EARLY, 0},
                 {"{" QUICK ", \"step\": \"clock\"}}", {0}, 0.02, LK_FAULT_LATE, 0},
                 {"{" QUICK "}}", {.hesitant = 4}, 0.012, LK_FAULT_NONE, 10}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        bench *b = set_up(cases[i].stage, "face-no-projector", 1);
        b->m->cameras[1].faults = cases[i].faults, b->m->cameras[1].lag_s = cases[i].lag_s;
        b->m->cameras[1].period_s = b->m->cameras[0].period_s = 0.02;
        play(b);
        assert_int_equal(b->report.fault, cases[i].fault);
        assert_int_equal(b->report.frame, cases[i].frame);
        if (!cases[i].fault) assert_int_equal(b->report.in_pace, 3);
        assert_int_equal(b->report.lines, cases[i].fault ? 2 : 0);
        if (!cases[i].fault) assert_photographs(b);
        tear_down(b);
    }
}

static void a_gated_step_waits_for_the_host(void **state) {
    (void)state;
    bench *b = set_up("{" QUICK "}, \"projector\": {\"triggered\": false}}", "face", 1);
    start(b);
    wait_s(b, 0.85);                  // and between two beacons, which an answer does not wait for
    ask(b, LK_ASK_ALLOW, 9, NULL, 0); // an old one, repeated
    wait_s(b, 0.08);
    assert_int_equal(b->m->cameras[0].pending_count, 10);
    ask(b, LK_ASK_START, b->report.run, NULL, 0); // likewise
    assert_int_equal(b->report.state, LK_RUN_WAITING);
    assert_int_equal(ask(b, LK_ASK_LOAD, 0, "x", 1), LK_ANSWER_BUSY);
    ask(b, LK_ASK_ALLOW, 10, NULL, 0);
    wait_s(b, 0.2);
    assert_int_equal(b->m->cameras[0].pending_count, 11);
    tear_down(b);
}

static void the_lights_go_out_by_themselves(void **state) {
    (void)state;
    bench *b = set_up("{\"controller\": {\"watchdog_ms\": 200}, \"limits\": {\"burst_s\": 0.09}, "
                      "\"shooting\": {\"frames_per_s\": 20}}",
                      "face", 1);
    start(b);
    wait_s(b, 0.19);
    assert_true(mock_is_lit(b->m));
    wait_s(b, 0.015);
    assert_false(mock_is_lit(b->m));
    wait_s(b, 0.11);
    assert_int_equal(b->report.fault, LK_FAULT_LINK); // as its beacon says

    // A held light at full drive, with the host still talking, has 0.09 s / (1 - duty).
    lk_error err;
    const lk_light_state point = lk_step_state(&b->program.steps[8]);
    assert_ok(lk_compile_state(&b->script, &point, &b->m->stage, &err), &err);
    start(b);
    while (b->report.state == LK_RUN_HOLDING) ask(b, LK_ASK_REPORT, 0, NULL, 0);
    assert_int_equal(b->report.fault, LK_FAULT_HELD);
    assert_near(b->report.lit_us / 1e6, 0.1, 0.003);
    assert_false(mock_is_lit(b->m));

    // In a reset the chips go on as they were, and only the enable line stops them.
    start(b);
    wait_s(b, 0.01);
    assert_true(mock_is_lit(b->m));
    mega_reset(&b->m->controller, 0.05);
    for (int i = 0; i < 200; i++) wait_s(b, 0.0004), assert_false(mock_is_lit(b->m));
    assert_int_equal(ask(b, LK_ASK_START, 7, NULL, 0), LK_ANSWER_STRANGER);
    tear_down(b);
}

static void it_speaks_after_a_reset_at_any_moment(void **state) {
    (void)state;
    bench *b = set_up("{}", "face", 1);
    test_random random = {3};
    for (int i = 0; i < 40; i++) {
        uint8_t wire[LK_PACKET_MAX_WIRE_BYTES];
        mega_send(&b->m->controller, wire,
                  lk_packet_encode(wire, &(lk_request){.serial = 1, .ask = (uint8_t)(i % 2)},
                                   LK_REQUEST_HEAD_BYTES));
        mega_run(&b->m->controller, random_between(&random, 0, i % 2 ? 0.001f : 0.003f));
        mega_reset(&b->m->controller, 0);
        b->report.serial = 1;
        wait_s(b, 0.105);
        assert_int_equal(b->report.serial, 0);
        assert_int_equal(b->report.answer, LK_ANSWER_STRANGER);
    }
    tear_down(b);
}

static void only_a_verified_script_starts(void **state) {
    (void)state;
    bench *b = set_up("{}", "face", 1);
    assert_int_equal(ask(b, LK_ASK_START, 1, NULL, 0), LK_ANSWER_CORRUPT);
    assert_int_equal(load(b), LK_ANSWER_OK);
    assert_int_equal(ask(b, LK_ASK_LOAD, 500, "x", 1), LK_ANSWER_OK);
    assert_int_equal(ask(b, LK_ASK_START, 1, NULL, 0), LK_ANSWER_CORRUPT);
    const uint32_t size = lk_script_size(&b->script.head), crc = lk_crc32(0, b->script.bytes, size);
    assert_int_equal(ask(b, LK_ASK_VERIFY, size, &crc, sizeof crc), LK_ANSWER_CORRUPT);
    assert_int_equal(ask(b, LK_ASK_LOAD, LK_SCRIPT_BYTES - 1, "xy", 2), LK_ANSWER_MALFORMED);
    assert_int_equal(ask(b, LK_ASK_LOAD, 65535, "xy", 2), LK_ANSWER_MALFORMED);
    assert_int_equal(ask(b, 99, 0, NULL, 0), LK_ANSWER_MALFORMED);
    const lk_script sound = b->script;
    for (int fault = 0; fault < 4; fault++, b->script = sound) {
        if (fault == 0) b->script.head.most_total /= 4;
        if (fault == 1) b->script.head.most_level /= 2;
        if (fault == 2) lk_script_steps(&b->script)[3].sources[0] = LK_SOURCE_PATTERNS + 4;
        if (fault == 3) b->script.head.watchdog_ms = 60000;
        assert_int_equal(load(b), LK_ANSWER_UNSOUND);
        assert_int_equal(ask(b, LK_ASK_START, 1, NULL, 0), LK_ANSWER_CORRUPT);
    }
    assert_true(b->m->lit_to_s == 0);
    tear_down(b);
}

static void noise_and_nonsense_light_nothing(void **state) {
    (void)state;
    bench *b = set_up("{}", "face", 1);
    test_random random = {5};
    for (int i = 0; i < 300; i++) {
        uint8_t bytes[200];
        for (size_t k = 0; k < sizeof bytes; k++) bytes[k] = (uint8_t)random_bits(&random);
        mega_send(&b->m->controller, bytes, (size_t)random_below(&random, sizeof bytes));
        ask(b, random_below(&random, 8), (unsigned)random_below(&random, 7000), bytes,
            (size_t)random_below(&random, 97));
    }
    assert_true(b->m->lit_to_s == 0);
    assert_between(mega_spare_bytes(&b->m->controller), 128, 8192);
    tear_down(b);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_face_sequence_ends_within_three_seconds),
                                       cmocka_unit_test(a_lighting_changes_within_five_milliseconds),
                                       cmocka_unit_test(a_cycle_keeps_its_pace),
                                       cmocka_unit_test(every_light_alone_in_both_banks_fits),
                                       cmocka_unit_test(filters_are_turned_and_waited_for),
                                       cmocka_unit_test(a_wayward_shutter_is_named),
                                       cmocka_unit_test(a_gated_step_waits_for_the_host),
                                       cmocka_unit_test(the_lights_go_out_by_themselves),
                                       cmocka_unit_test(it_speaks_after_a_reset_at_any_moment),
                                       cmocka_unit_test(only_a_verified_script_starts),
                                       cmocka_unit_test(noise_and_nonsense_light_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
