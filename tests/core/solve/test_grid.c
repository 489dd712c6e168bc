#include "core/solve/grid.h"

#include "core/solve/least_squares.h"
#include "tests/support/support.h"

#include <stdlib.h>

static const float far_mm = 1100; // floats are 0.00012 apart here

typedef struct {
    lk_image field, anchor, anchor_weight, step, link_weight;
} grid;

static lk_error err;

static grid create_grid(int width, int height) {
    grid g;
    assert_ok(lk_image_create(&g.field, width, height, 1, &err), &err);
    assert_ok(lk_image_create(&g.anchor, width, height, 1, &err), &err);
    assert_ok(lk_image_create(&g.anchor_weight, width, height, 1, &err), &err);
    assert_ok(lk_image_create(&g.step, width, height, 2, &err), &err);
    assert_ok(lk_image_create(&g.link_weight, width, height, 2, &err), &err);
    for (size_t i = 0; i < lk_image_area(&g.field); i++) g.field.pixels[i] = far_mm;
    return g;
}

static void free_grid(grid *g) {
    lk_image *images[] = {&g->field, &g->anchor, &g->anchor_weight, &g->step, &g->link_weight};
    for (int i = 0; i < 5; i++) lk_image_free(images[i]);
}

static void solve(const grid *g, float tolerance, int iterations, int threads) {
    lk_grid_problem problem = {&g->anchor, &g->anchor_weight, &g->step, &g->link_weight};
    assert_ok(lk_grid_solve(&g->field, &problem, tolerance, iterations, &(lk_job){.threads = threads}, &err),
              &err);
}

// Steps and anchors that disagree, under weights that span four orders of magnitude, some of them 0.
static grid random_grid(int width, int height) {
    grid g = create_grid(width, height);
    test_random random = {(uint64_t)width};
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            lk_image_row(&g.anchor, 0, y)[x] = far_mm + random_normal(&random);
            lk_image_row(&g.anchor_weight, 0, y)[x] = powf(10, random_between(&random, -4, -2));
            for (int axis = 0; axis < 2; axis++) {
                if ((axis ? y + 1 == height : x + 1 == width) || random_below(&random, 10) == 0) continue;
                lk_image_row(&g.step, axis, y)[x] = random_normal(&random);
                lk_image_row(&g.link_weight, axis, y)[x] = powf(10, random_between(&random, -4, 0));
            }
        }
    return g;
}

// The same sum of squares as one dense system in double, a row for each term.
static double *solve_directly(const grid *g) {
    size_t area = lk_image_area(&g->field);
    double *a = calloc(3 * area * area, sizeof *a), *b = calloc(3 * area, sizeof *b);
    assert_non_null(a);
    assert_non_null(b);
    for (size_t i = 0; i < area; i++) {
        a[i * area + i] = sqrt((double)g->anchor_weight.pixels[i]);
        b[i] = a[i * area + i] * g->anchor.pixels[i];
        for (int axis = 0; axis < 2; axis++) {
            double root = sqrt((double)lk_image_plane(&g->link_weight, axis)[i]);
            size_t row = (size_t)(axis + 1) * area + i, next = i + (axis ? (size_t)g->field.width : 1);
            if (root == 0) continue;
            a[row * area + i] = -root, a[row * area + next] = root;
            b[row] = root * lk_image_plane(&g->step, axis)[i];
        }
    }
    assert_ok(lk_least_squares(b, NULL, a, 3 * (int)area, (int)area, 1e-12, &err), &err);
    free(a);
    return b;
}

static void it_agrees_with_a_direct_solve(void **state) {
    (void)state;
    const int sizes[][2] = {{1, 1}, {2, 1}, {1, 37}, {41, 1}, {2, 2}, {17, 13}, {34, 7}, {3, 70}};
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
        grid g = random_grid(sizes[s][0], sizes[s][1]);
        double *exact = solve_directly(&g);
        solve(&g, 1e-7f, 200, 1);
        for (size_t i = 0; i < lk_image_area(&g.field); i++) assert_near(g.field.pixels[i], exact[i], 2e-4);
        free(exact);
        free_grid(&g);
    }
}

static bool in_ring(int x, int y) {
    int square = (x - 200) * (x - 200) + (y - 170) * (y - 170);
    return square < 150 * 150 && square > 30 * 30;
}

static float wavy_mm(int x, int y) {
    return far_mm + 3 * sinf((float)x / 40) * cosf((float)y / 55) + 0.05f * sinf((float)(x * y));
}

// Exact steps on a ring, with weak anchors that leave gaps. Whatever has no weight is not a number.
static grid ring_grid(void) {
    grid g = create_grid(391, 333);
    for (int y = 0; y < g.field.height; y++)
        for (int x = 0; x < g.field.width; x++) {
            bool anchored = in_ring(x, y) && (x / 50 + y / 50) % 3;
            lk_image_row(&g.anchor_weight, 0, y)[x] = anchored ? 1e-4f : 0;
            lk_image_row(&g.anchor, 0, y)[x] = anchored ? wavy_mm(x, y) : NAN;
            for (int axis = 0; axis < 2; axis++) {
                bool linked = in_ring(x, y) && in_ring(x + !axis, y + axis);
                lk_image_row(&g.link_weight, axis, y)[x] = linked ? 1 : 0;
                lk_image_row(&g.step, axis, y)[x] =
                    linked ? wavy_mm(x + !axis, y + axis) - wavy_mm(x, y) : NAN;
            }
        }
    return g;
}

static double ring_error_mm(float tolerance, int iterations) {
    grid g = ring_grid();
    solve(&g, tolerance, iterations, 0);
    double worst = 0;
    for (int y = 0; y < g.field.height; y++)
        for (int x = 0; x < g.field.width; x++) {
            float found = lk_image_row(&g.field, 0, y)[x];
            assert_near(found, far_mm, in_ring(x, y) ? 10 : 0);
            if (in_ring(x, y)) worst = fmax(worst, fabsf(found - wavy_mm(x, y)));
        }
    free_grid(&g);
    return worst;
}

static void each_iteration_cuts_the_error_at_least_fourfold(void **state) {
    (void)state;
    assert_between(ring_error_mm(0, 0), 3, 3.1);
    assert_between(ring_error_mm(0, 4), 0, 3.0 / 256);
    assert_between(ring_error_mm(0, 40), 0, 2e-4);
}

static void a_loose_tolerance_stops_it_early(void **state) {
    (void)state;
    assert_between(ring_error_mm(0.03f, 40), 1e-3, 0.3);
}

static void threads_do_not_change_the_field(void **state) {
    (void)state;
    grid one = random_grid(601, 467), many = random_grid(601, 467);
    solve(&one, 0, 3, 1);
    solve(&many, 0, 3, 5);
    assert_memory_equal(one.field.pixels, many.field.pixels, lk_image_area(&one.field) * sizeof(float));
    free_grid(&one);
    free_grid(&many);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_a_direct_solve),
        cmocka_unit_test(each_iteration_cuts_the_error_at_least_fourfold),
        cmocka_unit_test(a_loose_tolerance_stops_it_early),
        cmocka_unit_test(threads_do_not_change_the_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
