#include "tests/support/documents.h"
#include "tests/support/stages.h"

#include <stdlib.h>

static const char text[] =
    "{'format': 'likeness-sequence', 'version': 1, 'subject': 'balls', 'corrected': false, 'repeat': 3,\n"
    " 'interval_s': 2, 'frames_per_s': 4, 'fringes': 'grey', 'frames': [\n"
    " {'light': 'full'}, {'light': '-y', 'half': true, 'polarization': 'both'},\n"
    " {'light': 'point', 'led': 'each', 'exposure': 20, 'polarization': 'parallel'},\n"
    " {'light': 'custom', 'levels': [0, 0.5, 2]}, {'light': 'custom', 'probe': 'SKY.hdr', 'turn_deg': 90},\n"
    " {'light': 'fringe'}, {'light': 'point', 'led': 7, 'polarization': 'none'}]}\n";

static lk_status read_sequence(const char *path, lk_error *err) {
    lk_sequence sequence;
    const lk_status status = lk_sequence_read(&sequence, path, err);
    for (int i = 0; i < sequence.item_count; i++) {
        const lk_sequence_item *item = &sequence.items[i];
        assert_between(item->exposure, 1e-4, 1000);
        assert_between(item->led, LK_LED_EACH, LK_STAGE_MAX_LIGHTS - 1);
        assert_int_equal(item->light == LK_LIGHT_CUSTOM, item->levels || item->probe);
    }
    lk_sequence_free(&sequence);
    return status;
}

static test_path write_sample(void) {
    write_text(scratch_path("sky.hdr").text, "");
    write_edited(scratch_path("sample.json").text, text, "", "");
    return scratch_path("sample.json");
}

static void every_key_is_read(void **state) {
    (void)state;
    lk_sequence s;
    lk_error err;
    assert_ok(lk_sequence_read(&s, write_sample().text, &err), &err);
    assert_false(lk_sequence_is_of_face(&s) || s.corrected);
    assert_true(s.repeat == 3 && s.interval_s == 2 && s.frames_per_s == 4 && s.fringes == LK_FRINGES_PHASE);
    assert_true(s.items[0].polarization == LK_CROSS && !s.items[0].both && s.items[0].exposure == 1);
    assert_true(s.items[1].light == LK_LIGHT_MINUS_Y && s.items[1].half && s.items[1].both);
    assert_true(s.items[2].led == LK_LED_EACH && s.items[2].exposure == 20 &&
                s.items[2].polarization == LK_PARALLEL);
    assert_true(s.items[3].level_count == 3 && s.items[3].levels[2] == 2 && s.items[4].turn_deg == 90);
    assert_string_equal(s.items[4].probe, scratch_path("sky.hdr").text);
    assert_true(s.items[6].led == 7 && s.items[6].polarization == LK_UNPOLARIZED);
    lk_sequence_free(&s);
    s = sequence_of("'frames': [{'light': 'point', 'led': 'front'}]");
    assert_true(lk_sequence_is_of_face(&s) && s.corrected && s.repeat == 1 && s.fringes == LK_FRINGES_COLOR);
    assert_int_equal(s.items[0].led, LK_LED_FRONT);
    lk_sequence_free(&s);
}

static void each_fault_is_named(void **state) {
    (void)state;
    static const spoiling spoilings[] = {
        {"'balls'", "'0123456789012345678901234567890123456789012345678901234567890123'", "subject",
         "63 bytes"},
        {"'repeat': 3", "'repeat': 0", "repeat", "from 1"},
        {"'repeat'", "'repeats'", "repeats", "repeat"},
        {"false", "'no'", "corrected", "true or false"},
        {"'grey'", "'pink'", "fringes", "gray-code"},
        {"'frames':", "'frames': [], 'rest':", "frames", "1 to 4096"},
        {"'full'", "'half'", "frames[0].light", "projector"},
        {"'full'", "'full', 'half': true", "frames[0].half", "only for gradients"},
        {"'full'", "'full', 'led': 3", "frames[0].led", "only for a \"point\" frame"},
        {"'full'", "'full', 'levels': [1]", "frames[0].levels", "only for a \"custom\" frame"},
        {"'full'", "'full', 'probe': 'sky.hdr'", "frames[0].probe", "only for a \"custom\" frame"},
        {"2]}", "2], 'turn_deg': 5}", "frames[3].turn_deg", "only for a probe"},
        {"'polarization': 'both'", "'polarisation': 'both'", "polarisation", "polarization"},
        {"'each'", "'all'", "frames[2].led", "front"},
        {"'led': 'each', ", "", "frames[2].led", "missing"},
        {"'led': 7", "'led': -1", "frames[6].led", "0 to 511"},
        {"20", "0", "frames[2].exposure", "0.001"},
        {"0.5", "-0.5", "frames[3].levels[1]", "0 to 1000"},
        {", 'levels': [0, 0.5, 2]", "", "frames[3]", "either \"levels\" or \"probe\""},
        {"'turn_deg': 90", "'levels': [1]", "frames[4]", "either \"levels\" or \"probe\""},
        {"SKY", "sea", "frames[4].probe", "No such file"},
        {"'fringe'}", "'fringe', 'exposure': 2}", "frames[5].exposure", "the projector's frames have none"},
    };
    assert_refusals(read_sequence, write_sample().text, text, spoilings,
                    sizeof spoilings / sizeof *spoilings);
}

static void damaged_sequences_are_survived(void **state) {
    (void)state;
    fuzz_file(read_sequence, write_sample().text, getenv("LIKENESS_TEST_FULL") ? 50000 : 2000);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_key_is_read),
                                       cmocka_unit_test(each_fault_is_named),
                                       cmocka_unit_test(damaged_sequences_are_survived)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
