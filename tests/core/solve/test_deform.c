// Nearest points, links, the sparse solver and the deformation that is built on them.
#include "core/geometry/nearest.h"
#include "core/solve/deform.h"
#include "core/solve/sparse.h"
#include "tests/support/support.h"

#include <string.h>

enum { SIDE = 41, SHEET = SIDE * SIDE, ALL = SHEET + 3 };

// A millimetre grid in the plane z = 0, and a loose triangle 2 mm above it.
static lk_mesh sheet(void) {
    lk_mesh mesh;
    lk_error err;
    assert_ok(lk_mesh_create(&mesh, ALL, 2 * (SIDE - 1) * (SIDE - 1) + 1, &err), &err);
    lk_triangle *next = mesh.triangles;
    for (uint32_t v = 0; v < SHEET; v++) {
        const uint32_t x = v % SIDE, y = v / SIDE;
        mesh.positions_mm[v] = (lk_vec3){(float)x, (float)y, 0};
        if (x == SIDE - 1 || y == SIDE - 1) continue;
        *next++ = (lk_triangle){{v, v + 1, v + SIDE + 1}},
        *next++ = (lk_triangle){{v, v + SIDE + 1, v + SIDE}};
    }
    memcpy(mesh.positions_mm + SHEET, (lk_vec3[]){{10, 10, 2}, {10, 11, 2}, {11, 10, 2}},
           3 * sizeof(lk_vec3));
    *next = (lk_triangle){{SHEET, SHEET + 1, SHEET + 2}};
    return mesh;
}

static void nearest_points_lie_on_faces_edges_and_corners(void **state) {
    (void)state;
    lk_mesh mesh = sheet();
    lk_nearest_scene *scene;
    lk_nearest found;
    lk_error err;
    assert_ok(lk_nearest_scene_create(&scene, &mesh, &lk_one_thread, &err), &err);
    test_random random = {1};
    for (int i = 0; i < 1000; i++) {
        const lk_vec3 at = {random_between(&random, -20, 60), random_between(&random, -20, 60),
                            random_between(&random, -9, 0)};
        const lk_vec3 expected = {lk_clamp(at.x, 0, SIDE - 1), lk_clamp(at.y, 0, SIDE - 1), 0};
        assert_true(lk_nearest_find(&found, scene, at, INFINITY));
        assert_near(found.distance_mm, lk_length(lk_sub(at, expected)), 1e-4);
        const lk_vec3 blend =
            lk_triangle_blend(mesh.positions_mm, mesh.triangles[found.triangle], found.shares);
        assert_near(lk_length(lk_sub(blend, expected)), 0, 0.02);
    }
    assert_false(lk_nearest_find(&found, scene, (lk_vec3){5, 5, -3}, 2.9f));
    // The loose triangle is nearer, but faces down.
    assert_true(lk_nearest_facing(&found, scene, (lk_vec3){10.2f, 10.2f, 3}, 9, (lk_vec3){0, 0, 1}, 0.5f));
    assert_near(found.distance_mm, 3, 1e-5);
    lk_nearest_scene_free(scene), lk_mesh_free(&mesh);
}

static void links_know_rims_and_pieces(void **state) {
    (void)state;
    lk_mesh mesh = sheet();
    lk_links links;
    lk_error err;
    assert_ok(lk_links_create(&links, &mesh, &err), &err);
    assert_int_equal(links.piece_count, 2);
    assert_int_equal(links.starts[SIDE + 2] - links.starts[SIDE + 1], 6);
    int rim = 0;
    for (int v = 0; v < ALL; v++) rim += links.on_rim[v], assert_int_equal(links.pieces[v], v >= SHEET);
    assert_int_equal(rim, 4 * (SIDE - 1) + 3);
    lk_links_free(&links), lk_mesh_free(&mesh);
}

static void the_solver_sums_repeats_and_refuses_a_saddle(void **state) {
    (void)state;
    lk_sparse_entry entries[] = {{0, 0, 2}, {1, 1, 1}, {1, 1, 2}, {1, 0, 0.5}, {0, 1, 0.5}};
    lk_sparse_row rows[2] = {{4, 2}, {7, 1}};
    lk_sparse *matrix;
    lk_error err;
    assert_ok(lk_sparse_factor(&matrix, 2, entries, 5, &err), &err);
    lk_sparse_solve(rows, matrix);
    assert_near(rows[0][0], 1, 1e-12), assert_near(rows[1][0], 2, 1e-12);
    assert_near(rows[0][1], 1, 1e-12), assert_near(rows[1][1], 0, 1e-12);
    lk_sparse_free(matrix);
    entries[3].value = 9;
    assert_fails(lk_sparse_factor(&matrix, 2, entries, 5, &err), LK_BAD_INPUT, &err, "no single solution");
}

// A wave of wavenumber k comes through at 1 / (1 + (stretch k)^2 + (bend k)^4), by points or by planes.
static void a_wave_is_smoothed_as_the_closed_form_says(void **state) {
    (void)state;
    lk_mesh mesh = sheet();
    static lk_pull pulls[SHEET];
    static lk_vec3 moved[ALL];
    lk_deformer *deformer;
    lk_error err;
    assert_ok(lk_deformer_create(&deformer, &mesh, NULL, &err), &err);
    const float k = 2 * LK_PI / 20, gain = 1 / (1 + lk_square(2 * k) + lk_square(lk_square(2.5f * k)));
    for (int planes = 0; planes < 2; planes++) {
        for (uint32_t v = 0; v < SHEET; v++) {
            const lk_vec3 at = mesh.positions_mm[v];
            const float area = lk_deformer_areas(deformer)[v];
            pulls[v] = lk_pull_vertex(v, (lk_vec3){at.x + 1, at.y, cosf(k * at.x)}, planes ? 0 : area);
            if (planes) pulls[v].normal.z = 1, pulls[v].plane_weight = area;
        }
        memcpy(moved, mesh.positions_mm, sizeof moved);
        const lk_deform_options options = {.stretch_mm = 2, .bend_mm = 2.5f, .as_before = planes};
        assert_ok(lk_deform(moved, deformer, mesh.positions_mm, pulls, SHEET, &options, &err), &err);
        assert_near(moved[SHEET / 2].z, gain, 0.01);
        assert_near(moved[SHEET / 2].x, planes ? 20 : 21, 1e-3);
        assert_near(moved[SHEET].z, 2 - gain, 0.03);
    }
    lk_deformer_free(deformer), lk_mesh_free(&mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nearest_points_lie_on_faces_edges_and_corners),
        cmocka_unit_test(links_know_rims_and_pieces),
        cmocka_unit_test(the_solver_sums_repeats_and_refuses_a_saddle),
        cmocka_unit_test(a_wave_is_smoothed_as_the_closed_form_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
