#include "core/geometry/mesh.h"
#include "tests/support/support.h"

static void normals_are_weighted_by_area(void **state) {
    (void)state;
    // Two triangles on the edge from vertex 0 to 1: one of area 1.5 faces +Z, and one of area 2 faces +Y.
    lk_vec3 positions_mm[] = {{0, 0, 0}, {1, 0, 0}, {0, 3, 0}, {0, 0, 4}, {9, 9, 9}}, normals[5];
    lk_triangle triangles[] = {{{0, 1, 2}}, {{0, 3, 1}}};
    const lk_vec3 expected[] = {{0, 0.8f, 0.6f}, {0, 0.8f, 0.6f}, {0, 0, 1}, {0, 1, 0}, {0, 0, 0}};
    for (int v = 0; v < 5; v++) normals[v] = (lk_vec3){NAN, NAN, NAN};
    lk_mesh_normals(normals, &(lk_mesh){5, 2, positions_mm, triangles});
    for (int v = 0; v < 5; v++) assert_near(lk_length(lk_sub(normals[v], expected[v])), 0, 1e-6);
}

static void a_new_mesh_is_zeroed_and_may_be_empty(void **state) {
    (void)state;
    lk_mesh mesh;
    lk_error err;
    assert_ok(lk_mesh_create(&mesh, 3, 1, &err), &err);
    assert_memory_equal(mesh.positions_mm, (lk_vec3[4]){0}, sizeof(lk_vec3[4])); // with the spare
    assert_int_equal(mesh.triangles[0].corner[2], 0);
    lk_mesh_free(&mesh);
    assert_true(!mesh.positions_mm && !mesh.vertex_count);
    assert_ok(lk_mesh_create(&mesh, 0, 0, &err), &err);
    lk_mesh_free(&mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(normals_are_weighted_by_area),
        cmocka_unit_test(a_new_mesh_is_zeroed_and_may_be_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
