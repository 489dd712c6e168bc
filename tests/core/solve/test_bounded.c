#include "core/solve/bounded.h"
#include "tests/support/support.h"

#include <math.h>

enum { MOST = 24 };

// A convex problem's minimum is where no unknown can go downhill within its bounds.
static void ends_where_nothing_can_go_downhill(void **state) {
    (void)state;
    test_random random = {7};
    lk_error err;
    int held = 0, loose = 0;
    for (int trial = 0; trial < 200; trial++) {
        const int n = 1 + random_below(&random, MOST);
        double matrix[MOST * MOST] = {0}, right[MOST], least[MOST], most[MOST], x[MOST], row[MOST] = {0};
        for (int r = 0; r < n + 2; r++) {
            for (int i = 0; i < n; i++) row[i] = random_normal(&random) + 1;
            for (int i = 0; i < n; i++)
                for (int j = 0; j < n; j++) matrix[i * n + j] += row[i] * row[j];
        }
        for (int i = 0; i < n; i++) {
            right[i] = 10 * random_normal(&random), x[i] = 2 * random_normal(&random);
            least[i] = i % 5 == 4 ? -INFINITY : 0, most[i] = i % 5 == 4 ? INFINITY : (double)(i % 7 != 6);
        }
        assert_ok(lk_bounded_solve(x, &(lk_bounded_problem){n, matrix, right, least, most}, &err), &err);
        for (int i = 0; i < n; i++) {
            double downhill = right[i];
            for (int j = 0; j < n; j++) downhill -= matrix[i * n + j] * x[j];
            assert_between(x[i], least[i], most[i]);
            if (x[i] > least[i]) assert_true(downhill > -1e-7);
            if (x[i] < most[i]) assert_true(downhill < 1e-7);
            ++*(x[i] > least[i] && x[i] < most[i] ? &loose : &held);
        }
    }
    assert_true(held > 500 && loose > 500);
}

static void refuses_what_is_undetermined(void **state) {
    (void)state;
    const lk_bounded_problem problem = {2, (double[]){1, 1, 1, 1}, (double[]){1, 1}, (double[]){0, 0},
                                        (double[]){1, 1}};
    lk_error err;
    assert_fails(lk_bounded_solve((double[]){0.5, 0.5}, &problem, &err), LK_BAD_INPUT, &err, "determine");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ends_where_nothing_can_go_downhill),
                                       cmocka_unit_test(refuses_what_is_undetermined)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
