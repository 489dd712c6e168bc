// `likeness shots` as a user meets it.
#include "tests/support/console.h"
#include "tests/support/documents.h"
#include "tests/support/program.h"

#include <string.h>

static const char list[] =
    "{'format': 'likeness-shots', 'version': 1, 'shots': ["
    "{'name': 'rest', 'prompt': 'Relax.'},"
    "{'name': 'it\\u0027s $(x)', 'prompt': 'Grin.\\u001b[2J', 'eyes': 'closed', 'sequence': 'one-light'},"
    "{'name': 'pout', 'prompt': 'Pout.', 'action_units': [17]}]}";

static void judge(const char *take, const char *verdict) {
    write_edited(scratch_path("day/takes/%s/verdict.json", take).text,
                 "{'format': 'likeness-verdict', 'version': 1, REST}", "REST", verdict);
}

static void a_new_session_begins_with_neutral(void **state) {
    (void)state;
    const test_path session = scratch_path("new");
    assert_contains(expect_likeness(1, "shots", session.text).errors, "No such file");
    assert_contains(expect_likeness(1, "shots", session.text, "--keep", "neutral").errors, session.text);
    assert_false(path_exists(session.text));
    write_text(scratch_path("new/notes.txt").text, "");
    const program_outcome ran = expect_likeness(0, "shots", session.text);
    assert_contains(ran.output, "0 of 38 shots have a keeper.\nNext: neutral, eyes open. Relax");
    (void)expect_likeness(2, "shots");
}

static void takes_verdicts_and_keepers_are_listed(void **state) {
    (void)state;
    const test_path session = scratch_path("day");
    write_edited(scratch_path("day/shots.json").text, list, "", "");
    write_plain_take("day", "rest", "rest", 1);
    write_plain_take("day", "rest-2", "Rest", 2);
    write_plain_take("day", "rest-3", "rest", 3);
    write_plain_take("day", "pout", "pout", 4);
    write_plain_take("day", "board", "board", 5);
    const char *blink = "'keep': false, 'findings': [{'severity': 'warning', 'check': 'focus'}, {'severity': "
                        "'fault', 'check': 'blink'}]";
    judge("rest", "'keep': true");
    judge("rest-2", "'keep': true, 'findings': [{'severity': 'warning', 'check': 'focus'}]");
    judge("rest-3", blink), judge("pout", blink);

    program_outcome ran = expect_likeness(0, "shots", session.text);
    assert_contains(
        ran.output,
        " rest (good), *rest-2 (warning: focus), rest-3 (fault: blink)\n[ ] it's $(x)\n[!] pout ");
    assert_contains(ran.output, "Not in the list: *board (not checked)\n1 of 3");
    assert_contains(ran.output, "eyes closed. Grin.?[2J\n  likeness capture --sequence one-light ");
    assert_contains(ran.output, " 'it'\\''s $(x)'\n");

    assert_contains(expect_likeness(1, "shots", session.text, "--keep", "rest-9").errors, "rest-9");
    assert_contains(expect_likeness(0, "shots", session.text, "--keep", "rest").output,
                    "*rest (good), rest-2");
    ran = expect_likeness(0, "shots", session.text, "--keep", "POUT", "--json");
    json_t *progress = json_loads(ran.output, 0, NULL);
    assert_int_equal(json_integer_value(json_at(progress, "done")), 2);
    assert_string_equal(json_text_at(progress, "next"), "it's $(x)");
    assert_string_equal(json_text_at(progress, "shots.0.keeper"), "rest");
    assert_string_equal(json_text_at(progress, "shots.2.action_units.0.name"), "Chin raiser");
    json_decref(progress);

    write_plain_take("day", "pout-2", "pout", 6);
    ran = expect_likeness(0, "shots", session.text, "--check");
    assert_contains(ran.output, "*pout (fault: blink), pout-2 (fault: ");
    assert_contains(ran.output, "*board (not checked)");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_new_session_begins_with_neutral),
                                       cmocka_unit_test(takes_verdicts_and_keepers_are_listed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
