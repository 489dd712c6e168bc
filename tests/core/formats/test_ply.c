#include "core/formats/ply.h"

#include "tests/support/documents.h"

#include <stdlib.h>
#include <string.h>

// A square, among things to skip.
static const char sample_ply[] =
    "ply\nformat ascii 1.0\ncomment a square\n"
    "element vertex 4\nproperty uchar red\nproperty float z\nproperty float x\nproperty float y\n"
    "element face 1\nproperty list uchar float uv\nproperty list uchar int vertex_indices\n"
    "element edge 1\nproperty int from\nend_header\n"
    "255 -5 0 0\n255 -5 2.5 0\n255 -5 2.5 2.5\n255 -5 0 2.5\n2 0.5 0.5 4 0 1 2 3\n7\n";

static lk_mesh read_mesh(const char *path) {
    lk_mesh mesh;
    lk_error err;
    assert_ok(lk_ply_read(&mesh, path, &err), &err);
    return mesh;
}

static lk_mesh write_random_mesh(const char *path, int vertices, int triangles) {
    lk_mesh mesh;
    lk_error err;
    test_random random = {1};
    assert_ok(lk_mesh_create(&mesh, (size_t)vertices, (size_t)triangles, &err), &err);
    for (int v = 0; v < vertices; v++) mesh.positions_mm[v] = (lk_vec3){random_normal(&random), (float)v, -1};
    for (int t = 0; t < triangles; t++)
        for (int k = 0; k < 3; k++) mesh.triangles[t].corner[k] = (uint32_t)random_below(&random, vertices);
    assert_ok(lk_ply_write(path, &mesh, &err), &err);
    return mesh;
}

static void reads_back_what_it_writes(void **state) {
    (void)state;
    test_path path = scratch_path("mesh.ply");
    const int sizes[] = {0, 1, 70001}; // the last takes several blocks to write
    for (int i = 0; i < 3; i++) {
        lk_mesh mesh = write_random_mesh(path.text, sizes[i], sizes[i]), copy = read_mesh(path.text);
        assert_int_equal(copy.vertex_count, sizes[i]);
        assert_int_equal(copy.triangle_count, sizes[i]);
        assert_memory_equal(copy.positions_mm, mesh.positions_mm, mesh.vertex_count * sizeof(lk_vec3));
        assert_memory_equal(copy.triangles, mesh.triangles, mesh.triangle_count * sizeof(lk_triangle));
        lk_error err;
        assert_fails(lk_ply_write("/dev/full", &mesh, &err), LK_IO_FAILED, &err, "/dev/full",
                     "No space left");
        lk_mesh_free(&mesh);
        lk_mesh_free(&copy);
    }
}

static void reads_text_with_polygons_and_extras(void **state) {
    (void)state;
    const char *const edits[][2] = {
        {"", ""},           {"ply\n", "\xef\xbb\xbfply\r\n"},   {"end_header\n", "end_header\r\n"},
        {"\n7\n", "\n\n7"}, {"vertex_indices", "vertex_index"}, {"float z", "float64\tz "}};
    const lk_triangle triangles[] = {{{0, 1, 2}}, {{0, 2, 3}}};
    const lk_vec3 positions[] = {{0, 0, -5}, {2.5f, 0, -5}, {2.5f, 2.5f, -5}, {0, 2.5f, -5}};
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        write_edited(scratch_path("square.ply").text, sample_ply, edits[i][0], edits[i][1]);
        lk_mesh mesh = read_mesh(scratch_path("square.ply").text);
        assert_true(mesh.vertex_count == 4 && mesh.triangle_count == 2);
        assert_memory_equal(mesh.triangles, triangles, sizeof triangles);
        assert_memory_equal(mesh.positions_mm, positions, sizeof positions);
        lk_mesh_free(&mesh);
    }
}

static void reads_big_endian_points_of_any_type(void **state) {
    (void)state;
    const char bytes[] = "ply\nformat binary_big_endian 1.0\nelement vertex 1\n"
                         "property short x\nproperty ushort y\nproperty double z\nend_header\n"
                         "\xff\xfe\xff\xfe\x3f\xf8\0\0\0\0\0\0";
    write_bytes(scratch_path("big.ply").text, bytes, sizeof bytes - 1);
    lk_mesh mesh = read_mesh(scratch_path("big.ply").text);
    assert_true(mesh.vertex_count == 1 && mesh.triangle_count == 0);
    assert_memory_equal(mesh.positions_mm, (&(lk_vec3){-2, 65534, 1.5f}), sizeof(lk_vec3));
    lk_mesh_free(&mesh);
}

static void reads_other_programs_files(void **state) {
    (void)state;
    const struct {
        const char *name;
        size_t vertices, triangles;
    } files[] = {{"cube_uv", 24, 12}, {"cube_binary", 8, 12}, {"float-color", 3, 1}};
    for (int i = 0; i < 3; i++) {
        lk_mesh mesh = read_mesh(shared_path("data/formats/mesh/%s.ply", files[i].name).text);
        assert_int_equal(mesh.vertex_count, files[i].vertices);
        assert_int_equal(mesh.triangle_count, files[i].triangles);
        lk_mesh_free(&mesh);
    }
}

static lk_status read_and_check(const char *path, lk_error *err) {
    lk_mesh mesh;
    lk_status status = lk_ply_read(&mesh, path, err);
    if (status) assert_int_equal(mesh.vertex_count + mesh.triangle_count, 0);
    for (size_t t = 0; t < mesh.triangle_count; t++)
        for (int k = 0; k < 3; k++) assert_true(mesh.triangles[t].corner[k] < mesh.vertex_count);
    for (size_t v = 0; v < mesh.vertex_count; v++) assert_true(isfinite(mesh.positions_mm[v].x));
    lk_mesh_free(&mesh);
    return status;
}

static void names_the_place_and_the_cause(void **state) {
    (void)state;
    const spoiling spoilings[] = {
        {"ply", "obj", "", "not a PLY file"},
        {"format ascii 1.0\n", "", "", "no format"},
        {"float z", "quad z", "line 6", "property quad z"},
        {"float z", "float w", "", "x, y and z"},
        {"vertex 4", "vertex -4", "line 4", "vertex -4"},
        {"vertex 4", "vertex 2000000000", "2000000000 of \"vertex\"", "too short"},
        {"face 1", "face 99999999999999999999999", "\"face\"", "too short"},
        {"vertex_indices", "corners", "", "no vertex_indices"},
        {"2.5 2.5", "2,5 2,5", "vertex 2", "not a number"},
        {"2.5 2.5", "nan 2.5", "vertex 2", "not finite"},
        {"2 3\n", "2 4\n", "face 0", "vertex that does not exist"},
        {"2 3\n", "2 -1\n", "face 0", "vertex that does not exist"},
        {" 4 0 1", " -4 0 1", "face 0", "length"},
        {" 3\n7\n", "", "face 0", "cut off"},
    };
    assert_refusals(read_and_check, scratch_path("bad.ply").text, sample_ply, spoilings,
                    sizeof spoilings / sizeof *spoilings);
}

static void refuses_every_truncation_and_survives_damage(void **state) {
    (void)state;
    test_path path = scratch_path("damaged.ply"), cut = scratch_path("cut.ply");
    lk_mesh mesh = write_random_mesh(path.text, 8, 8);
    lk_mesh_free(&mesh);
    size_t size;
    char *bytes = read_bytes(path.text, &size);
    while (size-- > 0) {
        lk_error err;
        write_bytes(cut.text, bytes, size);
        assert_fails(read_and_check(cut.text, &err), LK_BAD_INPUT, &err, "cut.ply");
    }
    free(bytes);
    fuzz_file(read_and_check, path.text, 3000);
    write_text(path.text, sample_ply);
    fuzz_file(read_and_check, path.text, 3000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_back_what_it_writes),
        cmocka_unit_test(reads_text_with_polygons_and_extras),
        cmocka_unit_test(reads_big_endian_points_of_any_type),
        cmocka_unit_test(reads_other_programs_files),
        cmocka_unit_test(names_the_place_and_the_cause),
        cmocka_unit_test(refuses_every_truncation_and_survives_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
