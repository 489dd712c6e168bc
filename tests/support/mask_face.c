#include "tests/support/mask_face.h"

#include "core/file.h"
#include "core/formats/actor.h"
#include "core/formats/ply.h"
#include "core/formats/scan.h"
#include "core/formats/texture.h"
#include "core/geometry/rays.h"
#include "core/image/write.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

enum { PROPS = 3, MAP_SIZE = 512, LID_Y = 36, LIP_Y = -36 }; // the openings lie just below those two

uint32_t mask_vertex(int x_mm, int y_mm) {
    return (uint32_t)((y_mm + 90) / 2 * MASK_COLUMNS + (x_mm + 60) / 2);
}

lk_vec2 mask_place(size_t vertex) {
    const size_t row = vertex / MASK_COLUMNS;
    return (lk_vec2){(float)(vertex % MASK_COLUMNS) * 2 - 60, (float)row * 2 - 90};
}

static float noise(float x, float y, uint32_t seed) {
    const float left = floorf(x), top = floorf(y);
    float values[4];
    for (int k = 0; k < 4; k++) {
        test_random random = {(uint64_t)(left + 1000 + (float)(k & 1)) << 40 |
                              (uint64_t)(top + 1000 + (float)(k >> 1)) << 20 | seed};
        values[k] = random_between(&random, -1, 1);
    }
    const float across = lk_smoothstep(0, 1, x - left);
    return lk_mix(lk_mix(values[0], values[1], across), lk_mix(values[2], values[3], across),
                  lk_smoothstep(0, 1, y - top));
}

static float bell(lk_vec2 place, float x, float y, float sigma) {
    return expf(-(lk_square(place.x - x) + lk_square(place.y - y)) / (2 * sigma * sigma));
}

lk_vec3 mask_point(const mask_pose *pose, lk_vec2 place) {
    const float across_eye = lk_max(1 - lk_square((fabsf(place.x) - 30) / 14), 0);
    const float lid = place.y >= LID_Y ? across_eye * lk_smoothstep(LID_Y + 26, LID_Y, place.y) : 0;
    const float y = place.y + lid * (7 - (place.x > 0 ? 8.8f * pose->blink : 0));
    const float x = place.x + pose->slide_mm * lk_square(sinf(LK_PI * place.y / 12));
    lk_vec3 p = {x, y,
                 80 - x * x / 120 - y * y / 400 + 0.1f * noise(place.x / 2, place.y / 2, pose->person + 200)};
    p = lk_add_scaled(p, (lk_vec3){5, 6, -2}, pose->smirk * bell(place, 26, -34, 15));
    p = lk_add_scaled(p, (lk_vec3){0, 5, 1}, pose->brows * bell(place, 0, 66, 15));
    // The lower lip parts from the upper, and the cheeks stretch to follow it.
    const float beside = lk_smoothstep(4, 30, fabsf(place.x));
    const float below = lk_mix(place.y < LIP_Y, lk_smoothstep(10, -80, place.y), beside);
    return lk_add_scaled(p, (lk_vec3){0, -22, -12}, pose->jaw * below);
}

lk_pose mask_scan_from_neutral(const mask_pose *pose) {
    lk_pose motion = lk_pose_from_turn(pose->turn_rad);
    memcpy(motion.translation_mm, pose->shift_mm, sizeof pose->shift_mm);
    return motion;
}

static bool is_opening(lk_vec2 corner) {
    const float x = fabsf(corner.x + 1);
    return (corner.y == LID_Y - 2 && x > 16 && x < 44) || (corner.y == LIP_Y - 2 && x < 30);
}

static void add_quad(lk_polygons *out, uint32_t first, uint32_t above) {
    const uint32_t corners[4] = {first, first + 1, above + 1, above}, start = (uint32_t)(4 * out->face_count);
    for (uint32_t k = 0; k < 4; k++) out->corners[start + k] = (lk_face_corner){corners[k], corners[k]};
    out->face_starts[++out->face_count] = start + 4;
}

static lk_polygons make_polygons(const mask_pose *pose, int props) {
    static const lk_vec3 props_mm[PROPS] = {{-5, -34, 60}, {-5, -46, 60}, {25, 32, 55}};
    const size_t count = MASK_SKIN + 4 * (size_t)props;
    lk_polygons polygons;
    lk_error err;
    assert_ok(lk_polygons_create(&polygons, count, count, count, 4 * count, &err), &err);
    polygons.face_count = 0;
    for (uint32_t v = 0; v < MASK_SKIN; v++) {
        const lk_vec2 place = mask_place(v);
        polygons.mesh.positions_mm[v] = mask_point(pose, place);
        polygons.uvs[v] = (lk_vec2){place.x / 200 + 0.5f, place.y / 200 + 0.5f};
        if (place.x < 60 && place.y < 90 && !is_opening(place)) add_quad(&polygons, v, v + MASK_COLUMNS);
    }
    for (uint32_t i = 0; i < 4 * (uint32_t)props; i++) {
        polygons.mesh.positions_mm[MASK_SKIN + i] =
            lk_add(props_mm[i / 4], (lk_vec3){i & 1 ? 10 : 0, i & 2 ? 8 : 0, 0});
        if (i % 4 == 0) add_quad(&polygons, MASK_SKIN + i, MASK_SKIN + i + 2);
    }
    polygons.mesh.triangle_count = 2 * polygons.face_count;
    lk_polygons_split(&polygons);
    return polygons;
}

static lk_vec3 skin_color(lk_vec2 place, uint32_t person) {
    const float pores = noise(place.x / 0.9f, place.y / 0.9f, person),
                spots = noise(place.x / 2.7f, place.y / 2.7f, person + 100);
    return lk_scale((lk_vec3){0.55f, 0.35f, 0.25f}, 1 + 0.08f * pores + 0.06f * spots);
}

static void store_map(const lk_actor *actor, lk_baked map, const lk_image *pixels) {
    char stem[PATH_MAX];
    lk_texture texture;
    lk_error err;
    assert_ok(lk_actor_map_stem(stem, actor, -1, map, &err), &err);
    assert_ok(lk_texture_create(&texture, pixels->width, pixels->channels, actor->tiles, 1, &err), &err);
    assert_ok(lk_texture_store(&texture, 0, 0, 0, pixels, &err), &err);
    assert_ok(lk_texture_write(stem, &texture, false, &lk_one_thread, &err), &err);
    lk_texture_free(&texture);
}

static void store_maps(const lk_actor *actor) {
    lk_image albedo, displacement_mm;
    lk_error err;
    assert_ok(lk_image_create(&albedo, MAP_SIZE, MAP_SIZE, 3, &err), &err);
    assert_ok(lk_image_create(&displacement_mm, MAP_SIZE, MAP_SIZE, 1, &err), &err);
    for (int y = 0; y < MAP_SIZE; y++)
        for (int x = 0; x < MAP_SIZE; x++) {
            const lk_vec2 place = {((float)x + 0.5f) * 200 / MAP_SIZE - 100,
                                   100 - ((float)y + 0.5f) * 200 / MAP_SIZE};
            lk_image_set3(&albedo, lk_image_index(&albedo, x, y), skin_color(place, 0));
        }
    store_map(actor, LK_BAKED_ALBEDO, &albedo), store_map(actor, LK_BAKED_DISPLACEMENT, &displacement_mm);
    lk_image_free(&albedo), lk_image_free(&displacement_mm);
}

void mask_actor(lk_actor *out, const char *folder) {
    static const int marks[][3] = {
        {0, -60, 36},   {16, 60, 36},  {7, -6, -82},  {8, 0, -82},    {9, 6, -82},   {27, 0, 36},
        {28, 0, 26},    {30, 0, -4},   {33, 0, -14},  {36, -44, 36},  {37, -36, 36}, {38, -24, 36},
        {39, -16, 36},  {40, -24, 34}, {41, -36, 34}, {42, 16, 36},   {43, 24, 36},  {44, 36, 36},
        {45, 44, 36},   {46, 36, 34},  {47, 24, 34},  {48, -32, -36}, {54, 32, -36}, {60, -30, -36},
        {61, -12, -36}, {62, 0, -36},  {63, 12, -36}, {64, 30, -36},  {65, 12, -38}, {66, 0, -38},
        {67, -12, -38}};
    static const lk_region regions[PROPS] = {LK_REGION_UPPER_JAW, LK_REGION_LOWER_JAW, LK_REGION_LEFT_EYE};
    lk_polygons polygons = make_polygons(&(mask_pose){0}, PROPS);
    lk_template head;
    lk_error err;
    assert_ok(lk_template_create(&head, &polygons, &err), &err);
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        head.landmarks[marks[i][0]] = mask_vertex(marks[i][1], marks[i][2]);
    for (int i = 0; i < 4 * PROPS; i++) head.regions[MASK_SKIN + i] = regions[i / 4];
    assert_ok(lk_actor_create(out, &head, &err), &err);
    for (int v = 0; v < MASK_SKIN; v++) out->seen[v] = 1;
    out->map_size = MAP_SIZE, out->tile_count = 1, out->tiles[0] = 1001;
    assert_ok(lk_path_format(out->folder, &err, "%s", folder), &err);
    store_maps(out);
}

static void draw(const lk_image *albedo, const lk_lens *lens, const lk_mesh *mesh, const mask_pose *pose) {
    lk_ray_scene *scene;
    lk_error err;
    assert_ok(lk_ray_scene_create(&scene, mesh, &lk_one_thread, &err), &err);
    for (int y = 0; y < albedo->height; y++)
        for (int x = 0; x < albedo->width; x++) {
            lk_hit hit;
            lk_vec3 color = {0.7f, 0.7f, 0.7f};
            if (lk_ray_cast(&hit, scene, lens->eye_mm, lk_lens_ray(lens, (float)x, (float)y))) {
                const uint32_t *corner = mesh->triangles[hit.triangle].corner;
                const lk_vec2 a = mask_place(corner[0]), b = mask_place(corner[1]), c = mask_place(corner[2]);
                const lk_vec2 place = {a.x + hit.u * (b.x - a.x) + hit.v * (c.x - a.x),
                                       a.y + hit.u * (b.y - a.y) + hit.v * (c.y - a.y)};
                color = skin_color(place, pose->person);
            }
            lk_image_set3(albedo, lk_image_index(albedo, x, y), color);
        }
    lk_ray_scene_free(scene);
}

void mask_scan(const char *folder, const mask_pose *pose) {
    const lk_pose motion = mask_scan_from_neutral(pose);
    lk_polygons polygons = make_polygons(pose, 0);
    lk_mesh *mesh = &polygons.mesh;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        mesh->positions_mm[v].z += pose->curl_mm * lk_square(lk_max(fabsf(mask_place(v).x) - 54, 0) / 6);
        mesh->positions_mm[v] = lk_pose_point(&motion, mesh->positions_mm[v]);
    }
    lk_scan *scan = calloc(1, sizeof *scan);
    assert_non_null(scan);
    const lk_vec3 aim_mm = lk_pose_point(&motion, (lk_vec3){0, -10, 60});
    scan->settings.detail = 1, scan->view_count = 1;
    scan->vertex_count = mesh->vertex_count, scan->triangle_count = mesh->triangle_count;
    scan->views[0] =
        (lk_scan_view){.name = "front",
                       .orientation = 1,
                       .has_map[LK_MAP_ALBEDO] = true,
                       .camera = lk_camera_look_at((lk_vec3){0, 0, 1000}, aim_mm, 480, 720, 3100)};
    const lk_lens lens = lk_camera_lens(&scan->views[0].camera);
    char path[PATH_MAX];
    lk_image albedo;
    lk_error err;
    assert_ok(lk_image_create(&albedo, 480, 720, 3, &err), &err);
    draw(&albedo, &lens, mesh, pose);
    assert_ok(lk_path_join(path, folder, "views/front", &err) || lk_folder_make(path, &err), &err);
    assert_ok(lk_path_join(path, folder, "views/front/albedo.exr", &err) ||
                  lk_image_write_exr(path, &albedo, &err),
              &err);
    assert_ok(lk_path_join(path, folder, LK_SCAN_MESH, &err) || lk_ply_write(path, mesh, &err), &err);
    assert_ok(lk_path_join(path, folder, LK_SCAN_MANIFEST, &err) || lk_scan_write(path, scan, &err), &err);
    lk_image_free(&albedo), lk_polygons_free(&polygons), free(scan);
}
