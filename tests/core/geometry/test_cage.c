#include "core/geometry/cage.h"
#include "tests/support/support.h"

#include <stdlib.h>

// A rhombus whose diagonals are 8 and 2 mm. Its UVs are its x and y.
static lk_vec3 points[] = {{-4, 0, 0}, {0, -1, 0}, {4, 0, 0}, {0, 1, 0}};
static lk_quad quad = {{0, 1, 2, 3}, {{-4, 0}, {0, -1}, {4, 0}, {0, 1}}};
static const lk_cage rhombus = {4, 1, points, &quad};

static void area_points_outward(void **state) {
    (void)state;
    assert_near(lk_cage_quad_area(&rhombus, 0).z, 8, 0);
}

static void quads_split_along_the_shorter_diagonal(void **state) {
    (void)state;
    lk_mesh mesh;
    lk_vec2 *uvs;
    lk_error err;
    assert_ok(lk_cage_triangulate(&mesh, &uvs, &rhombus, &err), &err);
    const lk_triangle expected[] = {{{1, 2, 3}}, {{3, 0, 1}}};
    assert_int_equal(mesh.triangle_count, 2);
    assert_memory_equal(mesh.triangles, expected, sizeof expected);
    for (int i = 0; i < 6; i++) {
        lk_vec3 p = mesh.positions_mm[mesh.triangles[i / 3].corner[i % 3]];
        assert_true(uvs[i].x == p.x && uvs[i].y == p.y);
    }
    free(uvs);
    lk_mesh_free(&mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(area_points_outward),
        cmocka_unit_test(quads_split_along_the_shorter_diagonal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
