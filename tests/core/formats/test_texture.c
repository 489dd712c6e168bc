// Textures, and the geometry that their texels stand on: the rasteriser, tangents and the limit surface.
#include "core/formats/texture.h"
#include "core/geometry/limit.h"
#include "core/geometry/tangents.h"
#include "core/geometry/uv.h"
#include "tests/support/process.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

enum { SIZE = 128, SIDE = 9, QUADS = (SIDE - 1) * (SIDE - 1) };

static lk_error err;
static const int tiles[] = {1001, 1012};

// Noise in the top left quarter of the second tile, and a constant in its top right.
static void make_texture(lk_texture *out, lk_image *pixels, int channels) {
    test_random random = {7};
    assert_ok(lk_texture_create(out, SIZE, channels, tiles, 2, &err), &err);
    assert_ok(lk_image_create(pixels, SIZE, SIZE, channels, &err), &err);
    for (int c = 0; c < channels; c++)
        for (int y = 0; y < SIZE / 2; y++)
            for (int x = 0; x < SIZE; x++)
                lk_image_row(pixels, c, y)[x] = x < SIZE / 2 ? random_between(&random, -1, 1) : 0.25f;
    assert_ok(lk_texture_store(out, 1, 0, 0, pixels, &err), &err);
}

static void files_keep_every_value(void **state) {
    (void)state;
    for (int channels = 1; channels <= 3; channels += 2) {
        lk_texture made, read, small, sum;
        lk_image pixels;
        test_random random = {1};
        const test_path stem = scratch_path("maps/map");
        make_texture(&made, &pixels, channels);
        assert_ok(lk_texture_write(stem.text, &made, channels == 1, &lk_one_thread, &err), &err);
        assert_ok(lk_texture_read(&read, stem.text, tiles, 2, 0, &(lk_job){.threads = 3}, &err), &err);
        assert_ok(lk_texture_read(&small, stem.text, tiles, 2, 100, &lk_one_thread, &err), &err);
        assert_ok(lk_texture_add(&sum, &read, &made, 2, &lk_one_thread, &err), &err);
        assert_null(read.blocks[0]);
        size_t empty_bytes;
        free(read_bytes(scratch_path("maps/map.1001.exr").text, &empty_bytes));
        assert_true(empty_bytes < SIZE * SIZE / 2);
        for (int i = 0; i < 2000; i++) {
            const lk_vec2 uv = {random_between(&random, 1, 2), random_between(&random, 1, 2)};
            const float expected =
                lk_image_sample(&pixels, channels - 1, (uv.x - 1) * SIZE - 0.5f, (2 - uv.y) * SIZE - 0.5f);
            assert_near(lk_texture_sample(&read, uv).z, expected,
                        channels == 1 ? 1e-4 : 4e-4); // 15 and 11 bits
            assert_near(lk_texture_sample(&sum, uv).z, 3 * expected, 1e-3);
        }
        assert_near(lk_texture_sample(&small, (lk_vec2){1 + 1.0f / SIZE, 2 - 1.0f / SIZE}).x,
                    lk_image_sample(&pixels, 0, 0.5f, 0.5f), 4e-4);
        assert_near(lk_texture_sample(&read, (lk_vec2){2, 2}).x, 0.25, 0);
        assert_near(lk_texture_sample(&read, (lk_vec2){5, NAN}).x, 0, 0);
        lk_texture_free(&made), lk_texture_free(&read), lk_texture_free(&small), lk_texture_free(&sum);
        lk_image_free(&pixels);
    }
}

static void bad_files_are_named(void **state) {
    (void)state;
    const test_path stem = scratch_path("bad");
    lk_texture texture;
    float pixels[16] = {0};
    assert_ok(lk_image_write_exr(scratch_path("bad.exr").text, &(lk_image){3, 3, 1, pixels}, &err), &err);
    assert_fails(lk_texture_read(&texture, stem.text, tiles, 1, 0, &lk_one_thread, &err), LK_BAD_INPUT, &err,
                 "bad.exr", "power of two");
    assert_ok(lk_image_write_exr(scratch_path("bad.1001.exr").text, &(lk_image){4, 4, 1, pixels}, &err),
              &err);
    assert_ok(lk_image_write_exr(scratch_path("bad.1012.exr").text, &(lk_image){2, 2, 1, pixels}, &err),
              &err);
    assert_fails(lk_texture_read(&texture, stem.text, tiles, 2, 0, &lk_one_thread, &err), LK_BAD_INPUT, &err,
                 "bad.1012.exr", "expected 4x4");
    assert_null(texture.blocks);
}

// The paraboloid z = -(x^2 + y^2) / 20 over a grid of 1 mm, with UVs from 0.1 to 0.9. If `rough`, all are
// jittered, the right half's UVs are mirrored, and the top half's are an island apart.
static void make_sheet(lk_polygons *out, bool rough) {
    test_random random = {3};
    assert_ok(lk_polygons_create(out, (size_t)SIDE * SIDE, 2UL * SIDE * SIDE, QUADS, 4UL * QUADS, &err),
              &err);
    const float jitter = rough ? 0.3f : 0;
    for (int v = 0; v < SIDE * SIDE; v++) {
        const int column = v % SIDE - 4, row = v / SIDE - 4;
        const float x = (float)column, y = (float)row;
        out->mesh.positions_mm[v] = (lk_vec3){x + jitter * random_between(&random, -1, 1), y,
                                              jitter * random_normal(&random) - (x * x + y * y) / 20};
        out->uvs[v] = (lk_vec2){0.5f + 0.1f * (rough ? -fabsf(x) : x),
                                0.5f + 0.1f * (y + jitter * random_between(&random, -1, 1))};
        out->uvs[SIDE * SIDE + v] = (lk_vec2){out->uvs[v].y + 1, -out->uvs[v].x + 1};
    }
    for (uint32_t q = 0; q < QUADS; q++) {
        const uint32_t v = q + q / (SIDE - 1), corners[] = {v, v + 1, v + SIDE + 1, v + SIDE};
        out->face_starts[q + 1] = 4 * (q + 1);
        for (uint32_t k = 0; k < 4; k++)
            out->corners[4 * q + k] =
                (lk_face_corner){corners[k], corners[k] + (rough && q >= QUADS / 2 ? SIDE * SIDE : 0)};
    }
    lk_polygons_split(out);
}

static void texels_lie_where_their_shares_say(void **state) {
    (void)state;
    lk_polygons sheet;
    lk_uv_chart chart;
    static lk_uv_texel texels[SIZE * SIZE];
    make_sheet(&sheet, false);
    assert_ok(lk_uv_chart_create(&chart, &sheet, NULL, 1001, SIZE, 3, &err), &err);
    for (int band = 0; band < chart.band_count; band++)
        lk_uv_draw(texels + (ptrdiff_t)band * LK_UV_BAND_ROWS * SIZE, &chart, band);
    for (int i = 0; i < SIZE * SIZE; i++) {
        const int row = i / SIZE;
        const float u = ((float)(i % SIZE) + 0.5f) / SIZE, v = 1 - ((float)row + 0.5f) / SIZE;
        const float outside =
            SIZE * hypotf(lk_max(fabsf(u - 0.5f) - 0.4f, 0), lk_max(fabsf(v - 0.5f) - 0.4f, 0));
        const lk_uv_texel t = texels[i];
        assert_int_equal(t.triangle == LK_NO_TRIANGLE, outside > 3);
        if (outside > 3) continue;
        const lk_vec2 a = lk_polygons_uv(&sheet, t.triangle, 0), b = lk_polygons_uv(&sheet, t.triangle, 1),
                      c = lk_polygons_uv(&sheet, t.triangle, 2);
        assert_near(t.outside, outside, 1e-3);
        assert_near(a.x + t.u * (b.x - a.x) + t.v * (c.x - a.x), u, 1e-5);
        assert_near(a.y + t.u * (b.y - a.y) + t.v * (c.y - a.y), v, 1e-5);
    }
    lk_uv_chart_free(&chart);
    lk_polygons_free(&sheet);
}

// A cubic B-spline through x^2 on a grid of 1 is x^2 + 1/3.
static void limit_of_a_paraboloid_is_one_too(void **state) {
    (void)state;
    lk_polygons sheet;
    lk_limit_heights *heights;
    lk_vec3 n[SIDE * SIDE];
    make_sheet(&sheet, false);
    const lk_vec3 *p = sheet.mesh.positions_mm;
    lk_mesh_normals(n, &sheet.mesh);
    assert_ok(lk_limit_heights_create(&heights, &sheet, p, n, &err), &err);
    for (size_t t = 0; t < sheet.mesh.triangle_count; t++) {
        const uint32_t *c = sheet.mesh.triangles[t].corner;
        const float u = 0.15f, v = 0.6f;
        const lk_vec3 at = lk_add_scaled(lk_within(p[c[0]], p[c[1]], p[c[2]], u, v),
                                         lk_unit(lk_within(n[c[0]], n[c[1]], n[c[2]], u, v)),
                                         lk_limit_height_mm(&heights[t], u, v));
        if (fabsf(at.x) < 3 && fabsf(at.y) < 3)
            assert_near(at.z, -(at.x * at.x + at.y * at.y + 2 / 3.0) / 20, 2e-4);
    }
    free(heights);
    lk_polygons_free(&sheet);
}

static void tangents_are_those_of_the_reference(void **state) {
    (void)state;
    static const char script[] =
        "const fs = require('fs'), data = new Float32Array(new "
        "Uint8Array(fs.readFileSync(process.argv[1])).buffer);"
        "const part = (from, to) => data.filter((_, i) => i % 8 >= from && i % 8 < to);"
        "fs.writeFileSync(process.argv[1], require('./" TEST_NODE_PATH
        "/mikktspace').generateTangents(part(0, 3), part(3, 6), part(6, 8)));";
    if (!path_exists(TEST_NODE_PATH "/mikktspace")) {
        print_message("npm's mikktspace is not installed\n");
        skip();
    }
    enum { CORNERS = 6 * QUADS };
    static struct {
        lk_vec3 position, normal;
        lk_vec2 uv;
    } corners[CORNERS];
    const test_path path = scratch_path("corners");
    lk_polygons sheet;
    lk_tangent_space space;
    size_t size;
    make_sheet(&sheet, true);
    assert_ok(lk_tangent_space_create(&space, &sheet, sheet.mesh.positions_mm, &err), &err);
    for (int i = 0; i < CORNERS; i++) {
        const uint32_t v = sheet.mesh.triangles[i / 3].corner[i % 3];
        corners[i].position = sheet.mesh.positions_mm[v], corners[i].normal = space.normals[v];
        corners[i].uv = lk_polygons_uv(&sheet, (size_t)(i / 3), i % 3);
    }
    write_bytes(path.text, corners, sizeof corners);
    assert_int_equal(
        process_wait(process_start((const char *[]){"/usr/bin/env", "node", "-e", script, path.text, NULL},
                                   NULL, NULL))
            .exit_status,
        0);
    lk_tangent *theirs = (lk_tangent *)read_bytes(path.text, &size);
    assert_int_equal(size, CORNERS * sizeof *theirs);
    for (int i = 0; i < CORNERS; i++) {
        assert_near(lk_length(lk_sub(space.tangents[i].direction, theirs[i].direction)), 0, 1e-5);
        assert_near(space.tangents[i].sign, theirs[i].sign, 0);
        const lk_tangent_frame frame = lk_tangent_frame_at(&space, &sheet, (size_t)(i / 3), 0.3f, 0.2f);
        const lk_vec3 normal = lk_sphere_point(i, CORNERS);
        assert_near(lk_length(lk_sub(lk_tangent_decode(frame, lk_tangent_encode(frame, normal)), normal)), 0,
                    1e-5);
    }
    free(theirs);
    lk_tangent_space_free(&space);
    lk_polygons_free(&sheet);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_keep_every_value),
        cmocka_unit_test(bad_files_are_named),
        cmocka_unit_test(texels_lie_where_their_shares_say),
        cmocka_unit_test(limit_of_a_paraboloid_is_one_too),
        cmocka_unit_test(tangents_are_those_of_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
