#include "core/solve/least_squares.h"
#include "tests/support/support.h"

#include <math.h>

static void a_line_is_fitted_as_by_hand(void **state) {
    (void)state;
    double a[] = {1, 1, 1, 2, 1, 3, 1, 4}, b[] = {6, 5, 7, 10};
    int rank;
    lk_error err;
    assert_ok(lk_least_squares(b, &rank, a, 4, 2, 1e-12, &err), &err);
    assert_int_equal(rank, 2);
    assert_near(b[0], 3.5, 1e-12);
    assert_near(b[1], 1.4, 1e-12);
}

static void too_few_equations_give_the_shortest_answer(void **state) {
    (void)state;
    double a[] = {1, 2, 2}, b[3] = {18};
    lk_error err;
    assert_ok(lk_least_squares(b, NULL, a, 1, 3, 1e-12, &err), &err);
    for (int i = 0; i < 3; i++) assert_near(b[i], i ? 4 : 2, 1e-12);
}

static void weak_directions_are_left_at_zero(void **state) {
    (void)state;
    for (int kept = 1; kept <= 2; kept++) {
        double a[] = {100, 0, 0, 0.5}, b[] = {100, 1};
        int rank;
        lk_error err;
        assert_ok(lk_least_squares(b, &rank, a, 2, 2, kept == 1 ? 0.01 : 0.001, &err), &err);
        assert_int_equal(rank, kept);
        assert_near(b[0], 1, 1e-12);
        assert_near(b[1], kept == 1 ? 0 : 2, 1e-12);
    }
}

static void nan_is_refused(void **state) {
    (void)state;
    double a[] = {1, NAN, 3}, b[] = {1, 2, 3};
    lk_error err;
    assert_fails(lk_least_squares(b, NULL, a, 3, 1, 1e-12, &err), LK_BAD_INPUT, &err, "3 measurements");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_fitted_as_by_hand),
        cmocka_unit_test(too_few_equations_give_the_shortest_answer),
        cmocka_unit_test(weak_directions_are_left_at_zero),
        cmocka_unit_test(nan_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
