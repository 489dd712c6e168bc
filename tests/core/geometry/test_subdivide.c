#include "core/geometry/subdivide.h"
#include "tests/support/support.h"

#define EXACT 1e-6 // rounding in sums of a few floats

static lk_vec3 cube_points[] = {{-1, -1, -1}, {1, -1, -1}, {-1, 1, -1}, {1, 1, -1},
                                {-1, -1, 1},  {1, -1, 1},  {-1, 1, 1},  {1, 1, 1}};
static lk_quad cube_quads[] = {{.corner = {4, 5, 7, 6}}, {.corner = {1, 0, 2, 3}}, {.corner = {5, 1, 3, 7}},
                               {.corner = {0, 4, 6, 2}}, {.corner = {6, 7, 3, 2}}, {.corner = {0, 1, 5, 4}}};
static const lk_cage cube = {8, 6, cube_points, cube_quads};

static void assert_point(lk_vec3 point, lk_vec3 expected) {
    assert_near(lk_length(lk_sub(point, expected)), 0, EXACT);
}

static void cube_gives_the_textbook_points(void **state) {
    (void)state;
    lk_cage fine;
    lk_error err;
    assert_ok(lk_cage_subdivide(&fine, &cube, &err), &err);
    assert_int_equal(fine.vertex_count, 8 + 6 + 12);
    assert_int_equal(fine.quad_count, 24);
    for (int v = 0; v < 8; v++) assert_point(fine.positions_mm[v], lk_scale(cube_points[v], 5.0f / 9));
    const uint32_t *corner = fine.quads[0].corner;
    assert_int_equal(corner[0], 4);
    assert_point(fine.positions_mm[corner[1]], (lk_vec3){0, -0.75f, 0.75f});
    assert_point(fine.positions_mm[corner[2]], (lk_vec3){0, 0, 1});
    assert_point(fine.positions_mm[corner[3]], (lk_vec3){-0.75f, 0, 0.75f});
    for (size_t q = 0; q < fine.quad_count; q++)
        assert_true(lk_dot(lk_cage_quad_area(&fine, q), fine.positions_mm[fine.quads[q].corner[0]]) > 0);
    lk_cage_free(&fine);
}

// The limit of a vertex of valence n is (n^2 v + 4 sum(edge ends) + sum(diagonal ends)) / (n (n + 5)).
static void cube_corner_approaches_its_limit(void **state) {
    (void)state;
    lk_cage cage;
    lk_error err;
    assert_ok(lk_cage_subdivide(&cage, &cube, &err), &err);
    for (int level = 1; level < 6; level++) {
        lk_cage coarse = cage;
        assert_ok(lk_cage_subdivide(&cage, &coarse, &err), &err);
        lk_cage_free(&coarse);
    }
    assert_near(cage.positions_mm[7].x, (9.0 + 4 - 1) / 24, 1e-4); // the gap shrinks sixfold a level
    lk_cage_free(&cage);
}

static void border_is_a_spline_and_uvs_are_linear(void **state) {
    (void)state;
    lk_vec3 points[] = {{0, 0, 0}, {8, 0, 0}, {8, 8, 0}, {0, 8, 0}};
    lk_quad quad = {{0, 1, 2, 3}, {{0, 0}, {1, 0}, {1, 0.5f}, {0, 0.5f}}};
    lk_cage fine;
    lk_error err;
    assert_ok(lk_cage_subdivide(&fine, &(lk_cage){4, 1, points, &quad}, &err), &err);
    const lk_vec3 expected[] = {{7, 7, 0}, {4, 8, 0}, {4, 4, 0}, {8, 4, 0}};
    const lk_vec2 expected_uv[] = {{1, 0.5f}, {0.5f, 0.5f}, {0.5f, 0.25f}, {1, 0.25f}};
    for (int k = 0; k < 4; k++) assert_point(fine.positions_mm[fine.quads[2].corner[k]], expected[k]);
    assert_memory_equal(fine.quads[2].uv, expected_uv, sizeof expected_uv);
    lk_cage_free(&fine);
}

static void opposed_quads_are_refused(void **state) {
    (void)state;
    lk_quad quads[] = {{.corner = {4, 5, 7, 6}}, {.corner = {5, 7, 3, 1}}};
    lk_cage fine;
    lk_error err;
    assert_fails(lk_cage_subdivide(&fine, &(lk_cage){8, 2, cube_points, quads}, &err), LK_BAD_INPUT, &err,
                 "vertex 5 to vertex 7");
    assert_null(fine.quads);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cube_gives_the_textbook_points),
        cmocka_unit_test(cube_corner_approaches_its_limit),
        cmocka_unit_test(border_is_a_spline_and_uvs_are_linear),
        cmocka_unit_test(opposed_quads_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
