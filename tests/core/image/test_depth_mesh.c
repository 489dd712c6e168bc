// A camera 1000 mm from the origin, whose pixels are 1 mm wide there.
#include "core/image/depth_mesh.h"
#include "tests/support/pictures.h"

enum { WIDTH = 300, HEIGHT = 9, WHOLE = 2 * (WIDTH - 1) * (HEIGHT - 1) };

static lk_image wall(void) { return noise_image(WIDTH, HEIGHT, 1, 1000, 1000, &(test_random){1}); }

// Checks what holds of every mesh: each vertex is used and lies at its pixel's depth, and each triangle
// faces the camera.
static lk_mesh checked_mesh(const lk_image *depth_mm, lk_depth_mesh_options options, int threads) {
    lk_camera camera = lk_camera_look_at((lk_vec3){600, 0, 800}, (lk_vec3){0}, WIDTH, HEIGHT, 1000);
    camera.distortion[0] = -0.2;
    const lk_lens lens = lk_camera_lens(&camera);
    lk_mesh mesh;
    lk_error err;
    assert_ok(lk_mesh_from_depth(&mesh, &camera, depth_mm, &options, &(lk_job){.threads = threads}, &err),
              &err);
    bool used[WIDTH * HEIGHT] = {0};
    const lk_vec3 *p = mesh.positions_mm;
    for (size_t t = 0; t < mesh.triangle_count; t++) {
        const uint32_t *k = mesh.triangles[t].corner;
        for (int i = 0; i < 3; i++) assert_true(k[i] < mesh.vertex_count), used[k[i]] = true;
        const lk_vec3 normal = lk_cross(lk_sub(p[k[1]], p[k[0]]), lk_sub(p[k[2]], p[k[0]]));
        assert_true(lk_dot(normal, lk_sub(lens.eye_mm, p[k[0]])) > 0);
    }
    for (size_t v = 0; v < mesh.vertex_count; v++) {
        const lk_vec3 at = lk_lens_project(&lens, p[v]);
        assert_true(used[v]);
        assert_near(hypotf(at.x - rintf(at.x), at.y - rintf(at.y)), 0, 1e-3);
        assert_near(at.z, lk_image_row(depth_mm, 0, (int)lrintf(at.y))[lrintf(at.x)], 1e-3);
    }
    return mesh;
}

static void assert_counts(const lk_image *depth_mm, lk_depth_mesh_options options, int vertices,
                          int triangles) {
    lk_mesh mesh = checked_mesh(depth_mm, options, 1);
    assert_int_equal(mesh.vertex_count, vertices);
    assert_int_equal(mesh.triangle_count, triangles);
    lk_mesh_free(&mesh);
}

static void a_wall_has_two_triangles_a_cell(void **state) {
    (void)state;
    lk_image depth_mm = wall();
    assert_counts(&depth_mm, (lk_depth_mesh_options){0}, WIDTH * HEIGHT, WHOLE);
    assert_counts(&depth_mm, (lk_depth_mesh_options){.area = {5, 2, 10, 7}, .stride = 3}, 4 * 3, 2 * 3 * 2);
    assert_counts(&depth_mm, (lk_depth_mesh_options){.area = {5, 2, 10, 1}}, 0, 0);
    lk_image_row(&depth_mm, 0, 4)[100] = 0; // each of four cells keeps one triangle
    assert_counts(&depth_mm, (lk_depth_mesh_options){0}, WIDTH * HEIGHT - 1, WHOLE - 4);
    lk_image_free(&depth_mm);
}

static void no_triangle_spans_a_step(void **state) {
    (void)state;
    lk_image depth_mm = wall();
    for (size_t i = 0; i < lk_image_area(&depth_mm); i++) depth_mm.pixels[i] += i % WIDTH < 100 ? 0 : 7.5f;
    assert_counts(&depth_mm, (lk_depth_mesh_options){0}, WIDTH * HEIGHT, WHOLE);
    assert_counts(&depth_mm, (lk_depth_mesh_options){.steepest = 7}, WIDTH * HEIGHT,
                  WHOLE - 2 * (HEIGHT - 1));
    for (size_t i = 0; i < lk_image_area(&depth_mm); i++) depth_mm.pixels[i] += i % WIDTH < 100 ? 0 : 1;
    assert_counts(&depth_mm, (lk_depth_mesh_options){0}, WIDTH * HEIGHT, WHOLE - 2 * (HEIGHT - 1));
    lk_image_free(&depth_mm);
}

static void a_ragged_map_meshes_alike_on_any_threads(void **state) {
    (void)state;
    test_random random = {4};
    lk_image depth_mm = noise_image(WIDTH, HEIGHT, 1, 990, 1010, &random);
    for (size_t i = 0; i < lk_image_area(&depth_mm); i++)
        if (random_below(&random, 5) == 0) depth_mm.pixels[i] = 0;
    lk_mesh one = checked_mesh(&depth_mm, (lk_depth_mesh_options){0}, 1);
    lk_mesh three = checked_mesh(&depth_mm, (lk_depth_mesh_options){0}, 3);
    assert_true(one.triangle_count > 500 && one.triangle_count == three.triangle_count);
    assert_memory_equal(one.triangles, three.triangles, one.triangle_count * sizeof(lk_triangle));
    lk_mesh_free(&one), lk_mesh_free(&three);
    lk_image_free(&depth_mm);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wall_has_two_triangles_a_cell),
        cmocka_unit_test(no_triangle_spans_a_step),
        cmocka_unit_test(a_ragged_map_meshes_alike_on_any_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
