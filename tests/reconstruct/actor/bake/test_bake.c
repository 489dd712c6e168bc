// A made-up scan of a dome whose shape and colour are formulas, baked onto a sheet in two UDIM tiles. The
// sheet runs on past the scan at the top, where its right half ends in a lining. A second layer is hidden
// behind it.
#include "core/formats/actor.h"
#include "core/geometry/tangents.h"
#include "core/image/depth_mesh.h"
#include "reconstruct/actor/bake/bake.h"
#include "render/asset/displaced.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PIXELS = 280, SIDE = 33, GRID = SIDE * SIDE, QUADS = (SIDE - 1) * (SIDE - 1), MAP_SIZE = 256 };

#define SPACING_MM 2.0f
#define SCAN_TOP_MM 18.0f

static lk_error err;
static lk_actor actor;
static lk_baker *baker;
static lk_vec3 smile_mm[GRID + 5];

static float dome_mm(float x, float y) { return -(x * x + y * y) / 200; }
static float patch_at(float x, float y) { return expf(-(lk_square(x - 18) + lk_square(y + 12)) / 40); }

// A smile raises a patch, and wrinkles and reddens it.
static float height_mm(float x, float y, bool smile) {
    return dome_mm(x, y) + 0.08f * sinf(2 * x) * sinf(1.7f * y) +
           (smile ? patch_at(x, y) * (1.5f + 0.2f * sinf(2.5f * y)) : 0);
}

static lk_vec3 normal_at(float x, float y, bool smile) {
    return lk_unit((lk_vec3){height_mm(x - 0.01f, y, smile) - height_mm(x + 0.01f, y, smile),
                             height_mm(x, y - 0.01f, smile) - height_mm(x, y + 0.01f, smile), 0.02f});
}

// The blue has stripes that are too fine for a small map.
static lk_vec3 albedo_at(float x, float y, bool smile) {
    return (lk_vec3){0.5f + 0.05f * sinf(x) + (smile ? 0.1f * patch_at(x, y) : 0), 0.35f + 0.002f * y,
                     0.25f + 0.05f * sinf(3.1f * x)};
}

// `planes` are the albedo, the normal and the depth. The smile is exposed a quarter brighter, and its
// depth is wrong along the edge at the top left.
static void photograph(const lk_image *planes, const lk_camera *camera, bool smile) {
    const lk_lens lens = lk_camera_lens(camera);
    const lk_image normals = lk_image_channels(planes, 3, 3);
    test_random random = {1 + smile};
    for (size_t i = 0; i < lk_image_area(planes); i++) {
        const size_t row = i / PIXELS;
        const lk_vec3 ray = lk_lens_ray(&lens, (float)(i % PIXELS), (float)row);
        float depth_mm = 1000;
        lk_vec3 p;
        for (int k = 0; k < 6; k++) {
            p = lk_add_scaled(lens.eye_mm, ray, depth_mm);
            depth_mm += (height_mm(p.x, p.y, smile) - p.z) / ray.z;
        }
        if (p.y > SCAN_TOP_MM) continue;
        lk_image_set3(
            planes, i,
            lk_scale(albedo_at(p.x, p.y, smile), (smile ? 1.25f : 1) + 0.01f * random_normal(&random)));
        lk_image_set3(&normals, i, normal_at(p.x, p.y, smile));
        const float curl_mm = smile ? 0.6f * lk_smoothstep(-16, -22, p.x) * lk_smoothstep(12, 18, p.y) : 0;
        lk_image_plane(planes, 6)[i] = depth_mm + curl_mm;
    }
}

static void make_scan(lk_actor_source *out, bool smile) {
    *out = (lk_actor_source){.scan = calloc(1, sizeof *out->scan)};
    assert_non_null(out->scan);
    (void)snprintf(out->folder, sizeof out->folder, "%s", scratch_path("%d", smile).text);
    out->scan->view_count = 2;
    for (int i = 0; i < 2; i++) {
        lk_scan_view *view = &out->scan->views[i];
        lk_image planes;
        *view = (lk_scan_view){.name = {(char)('a' + i)},
                               .has_map = {[LK_MAP_ALBEDO] = true, [LK_MAP_NORMAL_SPECULAR] = !i}};
        view->camera =
            lk_camera_look_at((lk_vec3){i ? 200 : -100, 0, 1000}, (lk_vec3){0}, PIXELS, PIXELS, 4000);
        assert_ok(lk_image_create(&planes, PIXELS, PIXELS, 7, &err), &err);
        photograph(&planes, &view->camera, smile);
        const lk_image albedo = lk_image_channels(&planes, 0, 3), normals = lk_image_channels(&planes, 3, 3),
                       depth_mm = lk_image_channels(&planes, 6, 1);
        assert_ok(
            lk_image_write_exr(scratch_path("%d/views/%s/albedo.exr", smile, view->name).text, &albedo, &err),
            &err);
        assert_ok(lk_image_write_exr(scratch_path("%d/views/%s/normal_specular.exr", smile, view->name).text,
                                     &normals, &err),
                  &err);
        if (!i)
            assert_ok(lk_mesh_from_depth(&out->mesh, &view->camera, &depth_mm, &(lk_depth_mesh_options){0},
                                         &lk_one_thread, &err),
                      &err);
        lk_image_free(&planes);
    }
}

// The left half has the left of the first tile, and the right half is mirrored in the second.
static lk_vec2 uv_at(float x, float y, bool right) {
    return (lk_vec2){(right ? 1.05f : 0.05f) + fabsf(x) / 64, 0.5f + y / 72};
}

static void make_actor(void) {
    lk_polygons p;
    lk_template head;
    assert_ok(lk_polygons_create(&p, GRID + 4, 2 * GRID + 4, QUADS + 1, 4 * QUADS + 4, &err), &err);
    for (int v = 0; v < GRID; v++) {
        const int column = v % SIDE - SIDE / 2, row = v / SIDE - SIDE / 2;
        const float x = SPACING_MM * (float)column, y = SPACING_MM * (float)row;
        p.mesh.positions_mm[v] = (lk_vec3){x, y, dome_mm(x, y) - 0.3f};
        smile_mm[v] = lk_add(p.mesh.positions_mm[v], (lk_vec3){0, 0, 1.5f * patch_at(x, y)});
        p.uvs[v] = uv_at(x, y, false), p.uvs[GRID + v] = uv_at(x, y, true);
    }
    for (uint32_t q = 0; q <= QUADS; q++) p.face_starts[q + 1] = 4 * (q + 1);
    for (uint32_t i = 0; i < 4 * QUADS; i++) {
        const uint32_t q = i / 4, v = q + q / (SIDE - 1) + (uint32_t[]){0, 1, SIDE + 1, SIDE}[i % 4];
        p.corners[i] = (lk_face_corner){v, v + (q % (SIDE - 1) >= SIDE / 2 ? GRID : 0)};
    }
    for (uint32_t k = 0; k < 4; k++) {
        const float x = k == 1 || k == 2 ? 1 : -1, y = k > 1 ? 1 : -1;
        smile_mm[GRID + k] = p.mesh.positions_mm[GRID + k] = (lk_vec3){4 * x, 4 * y, -2};
        p.uvs[2 * GRID + k] = (lk_vec2){0.8f + 0.06f * x, 0.5f + 0.06f * y};
        p.corners[4 * QUADS + k] = (lk_face_corner){GRID + k, 2 * GRID + k};
    }
    lk_polygons_split(&p);
    assert_ok(lk_template_create(&head, &p, &err), &err);
    for (int v = GRID - 2 * SIDE; v < GRID; v++)
        if (v % SIDE >= SIDE / 2) head.regions[v] = LK_REGION_MOUTH;
    assert_ok(lk_actor_create(&actor, &head, &err), &err);
    actor.tile_count = 2, actor.tiles[0] = 1001, actor.tiles[1] = 1002;
}

static void bake_neutral(const char *name, int size, int threads) {
    lk_actor_source scan;
    make_scan(&scan, false);
    (void)snprintf(actor.folder, sizeof actor.folder, "%s", scratch_path("%s", name).text);
    actor.map_size = size;
    lk_baker_free(baker);
    assert_ok(lk_baker_create(&baker, &actor, &scan, &(lk_job){.threads = threads}, &err), &err);
    lk_actor_source_free(&scan);
}

static lk_texture read_map(int expression, lk_baked map) {
    char stem[PATH_MAX];
    lk_texture texture;
    assert_ok(lk_actor_map_stem(stem, &actor, expression, map, &err), &err);
    assert_ok(lk_texture_read(&texture, stem, actor.tiles, 2, 0, &lk_one_thread, &err), &err);
    return texture;
}

static lk_vec3 map_at(int expression, lk_baked map, lk_vec2 uv) {
    lk_texture texture = read_map(expression, map);
    const lk_vec3 value = lk_texture_sample(&texture, uv);
    lk_texture_free(&texture);
    return value;
}

// The mesh plus its maps against the formulas, well within the scan. The limits allow for two bilinear
// samplings at 0.25 mm, and the albedo's for its noise.
static void check_surface(const lk_vec3 *positions_mm, bool smile) {
    static const lk_baked kinds[] = {LK_BAKED_DISPLACEMENT, LK_BAKED_ALBEDO, LK_BAKED_NORMAL_SPECULAR};
    const lk_polygons *p = &actor.head.polygons;
    lk_texture maps[3], rest;
    lk_tangent_space space;
    for (int i = 0; i < 3; i++) {
        lk_texture neutral = read_map(-1, kinds[i]), more = read_map(smile ? 0 : -1, kinds[i]);
        assert_ok(lk_texture_add(&maps[i], &neutral, &more, smile, &lk_one_thread, &err), &err);
        lk_texture_free(&neutral), lk_texture_free(&more);
    }
    assert_ok(
        lk_normals_from_displaced(&rest, &actor.head, positions_mm, &maps[2], &maps[0], &lk_one_thread, &err),
        &err);
    assert_ok(lk_tangent_space_create(&space, p, positions_mm, &err), &err);
    double errors[4] = {0}, count = 0;
    for (size_t t = 0; t < 2UL * QUADS; t++) {
        const uint32_t *c = p->mesh.triangles[t].corner;
        const lk_vec3 flat =
            lk_within(positions_mm[c[0]], positions_mm[c[1]], positions_mm[c[2]], 0.3f, 0.02f);
        if (flat.y > SCAN_TOP_MM - 3 || (smile && patch_at(flat.x, flat.y) < 0.3f)) continue;
        const lk_vec2 uv = uv_at(flat.x, flat.y, flat.x > 0);
        const lk_tangent_frame frame = lk_tangent_frame_at(&space, p, t, 0.3f, 0.02f);
        const lk_vec3 at = lk_add_scaled(flat, lk_unit(frame.normal), lk_texture_sample(&maps[0], uv).x);
        errors[0] += fabsf(at.z - height_mm(at.x, at.y, smile));
        errors[1] += fabsf(lk_texture_sample(&maps[1], uv).x - albedo_at(at.x, at.y, smile).x);
        errors[2] += lk_length(
            lk_sub(lk_tangent_decode(frame, lk_texture_sample(&maps[2], uv)), normal_at(at.x, at.y, smile)));
        errors[3] += lk_length(lk_sub(lk_texture_sample(&rest, uv), (lk_vec3){0, 0, 1}));
        count++;
    }
    assert_between(errors[0] / count, 0, smile ? 0.015 : 0.007); // the relief is 0.03 mm and more
    assert_between(errors[1] / count, 0, 0.005);
    for (int i = 2; i < 4; i++)
        assert_between(errors[i] / count, 0, smile ? 0.04 : 0.02); // and its slope 0.1
    for (int i = 0; i < 3; i++) lk_texture_free(&maps[i]);
    lk_texture_free(&rest);
    lk_tangent_space_free(&space);
}

static void maps_give_back_the_scan(void **state) {
    (void)state;
    bake_neutral("actor", MAP_SIZE, 1);
    check_surface(actor.head.polygons.mesh.positions_mm, false);
}

static void what_was_not_seen_is_filled_without_seams(void **state) {
    (void)state;
    for (lk_baked map = 0; map < LK_BAKED_COUNT; map++) {
        lk_texture texture = read_map(-1, map);
        for (int y = -30; y <= 30; y += 3) { // the tangent is mirrored across the seam, so y is compared
            const lk_vec3 left = lk_texture_sample(&texture, uv_at(0, (float)y, false));
            assert_near(left.y, lk_texture_sample(&texture, uv_at(0, (float)y, true)).y, 0.01);
        }
        lk_texture_free(&texture);
    }
    assert_near(map_at(-1, LK_BAKED_ALBEDO, uv_at(5, 19.5f, true)).x, 0.45, 0.1);
    const lk_vec3 lining = map_at(-1, LK_BAKED_ALBEDO, uv_at(5, 32, true));
    assert_true(lining.x < 0.3f && lining.x > 4 * lining.y);
    assert_true(map_at(-1, LK_BAKED_ALBEDO, (lk_vec2){1.9f, 0.1f}).x > 0.2f); // far from any island
    // The hidden layer, 2 mm behind the scan, takes nothing from it.
    assert_near(map_at(-1, LK_BAKED_DISPLACEMENT, (lk_vec2){0.8f, 0.5f}).x, 0, 0.2);
    assert_between(map_at(-1, LK_BAKED_OCCLUSION, (lk_vec2){0.8f, 0.5f}).x, 0, 0.1);
    assert_between(map_at(-1, LK_BAKED_OCCLUSION, uv_at(10, 0, true)).x, 0.95, 1);
}

static void an_expression_keeps_only_what_changed(void **state) {
    (void)state;
    static lk_vec3 turned_mm[GRID + 5];
    lk_actor_source scan;
    lk_blendshape *shape;
    // The same scan, as if the head had turned between the takes.
    lk_followed followed = {.neutral_from_scan = lk_pose_from_turn((double[]){0.1, 0.3, 0.2}),
                            .positions_mm = smile_mm,
                            .skin_mm = turned_mm};
    for (int v = 0; v < GRID + 4; v++) turned_mm[v] = lk_pose_point(&followed.neutral_from_scan, smile_mm[v]);
    make_scan(&scan, true);
    assert_ok(lk_actor_add_shape(&shape, &actor, "smile", &err), &err);
    assert_ok(lk_bake_expression(baker, 0, &followed, &scan, &lk_one_thread, &err), &err);
    check_surface(smile_mm, true);
    for (lk_baked map = 0; map < LK_BAKED_PER_EXPRESSION; map++) {
        lk_texture texture = read_map(0, map);
        for (int i = 0; i < texture.blocks_across * texture.blocks_across; i++)
            assert_null(texture.blocks[i]);
        lk_texture_free(&texture);
    }
    assert_int_equal(remove(scratch_path("1/views/b/albedo.exr").text), 0);
    assert_int_not_equal(lk_bake_expression(baker, 0, &followed, &scan, &lk_one_thread, &err), LK_OK);
    assert_contains(err.message, "b/albedo.exr");
    lk_actor_source_free(&scan);
}

static void large_texels_are_filtered_alike_on_any_threads(void **state) {
    (void)state;
    lk_vec3 seen[2];
    for (int i = 0; i < 2; i++) {
        bake_neutral(i ? "many" : "one", 32, 1 + 2 * i);
        for (int x = 3; x < 30; x += 2) {
            seen[i] = map_at(-1, LK_BAKED_ALBEDO, uv_at((float)x, 0, true));
            assert_near(seen[i].z, 0.25, 0.006); // the stripes are 0.05 deep
        }
    }
    assert_memory_equal(&seen[0], &seen[1], sizeof *seen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_give_back_the_scan),
        cmocka_unit_test(what_was_not_seen_is_filled_without_seams),
        cmocka_unit_test(an_expression_keeps_only_what_changed),
        cmocka_unit_test(large_texels_are_filtered_alike_on_any_threads),
    };
    make_actor();
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    lk_baker_free(baker);
    lk_actor_free(&actor);
    return failures;
}
