#include "core/data.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <unistd.h>

static void a_name_is_found_from_any_folder_and_in_any_case(void **state) {
    (void)state;
    char expected[PATH_MAX], found[PATH_MAX], home[PATH_MAX];
    lk_error err;
    assert_non_null(realpath("data/sequences/face.json", expected));
    assert_non_null(getcwd(home, sizeof home));
    assert_int_equal(chdir("/"), 0);
    const lk_status status = lk_data_find(found, "sequences", "Face", &err);
    assert_int_equal(chdir(home), 0);
    assert_ok(status, &err);
    assert_string_equal(found, expected);
}

static void a_path_is_taken_as_it_stands(void **state) {
    (void)state;
    char found[PATH_MAX];
    lk_error err;
    assert_ok(lk_data_find(found, "sequences", "face.JSON", &err), &err);
    assert_string_equal(found, "face.JSON");
    assert_ok(lk_data_find(found, "sequences", "./face", &err), &err);
    assert_string_equal(found, "./face");
}

static void an_unknown_name_is_refused_with_those_there_are(void **state) {
    (void)state;
    char found[PATH_MAX];
    lk_error err;
    assert_fails(lk_data_find(found, "stages", "virtua", &err), LK_BAD_INPUT, &err, "\"virtua\"",
                 "geodesic-156, ");
    assert_fails(lk_data_find(found, "stages", "", &err), LK_BAD_INPUT, &err, "is not one of the stages");
    assert_fails(lk_data_find(found, "puddings", "plum", &err), LK_BAD_INPUT, &err, "likeness/puddings");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_name_is_found_from_any_folder_and_in_any_case),
                                       cmocka_unit_test(a_path_is_taken_as_it_stands),
                                       cmocka_unit_test(an_unknown_name_is_refused_with_those_there_are)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
