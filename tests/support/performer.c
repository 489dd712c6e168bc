#include "tests/support/performer.h"

#include "acquire/virtual/bust/acting.h"
#include "acquire/virtual/bust/template.h"
#include "acquire/virtual/performance.h"
#include "core/file.h"
#include "core/formats/ply.h"
#include "core/formats/scan.h"
#include "core/geometry/rays.h"
#include "core/image/write.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

// Sculpting takes most of the time, so it is done once.
static lk_shot_list list;
static lk_template head;
static lk_sculpt sculpt;

int performer_begin(void **state) {
    (void)state;
    lk_error err;
    assert_ok(lk_shot_list_read(&list, "data/shots/facs.json", NULL, &err), &err);
    assert_ok(lk_bust_template(&head, &lk_one_thread, &err), &err);
    assert_ok(lk_sculpt_create(&sculpt, &lk_open_lattice, 0, &lk_one_thread, &err), &err);
    return 0;
}

int performer_end(void **state) {
    (void)state;
    lk_sculpt_free(&sculpt);
    lk_template_free(&head);
    lk_shot_list_free(&list);
    return 0;
}

const lk_shot_list *performer_shots(void) { return &list; }

static lk_asset pose(const char *shot, int map_size) {
    const lk_performance performance = lk_performance_of(lk_shot_list_find(&list, shot), 1);
    lk_asset bust = {0};
    lk_image *const maps[] = {&bust.albedo, &bust.specular, &bust.roughness, &bust.displacement_mm};
    lk_error err;
    assert_ok(lk_cage_triangulate(&bust.mesh, &bust.uvs, &sculpt.cage, &err), &err);
    for (int i = 0; i < 4; i++)
        assert_ok(lk_image_create(maps[i], map_size, map_size, i ? 1 : 3, &err), &err);
    for (size_t i = 0; i < lk_image_area(&bust.albedo); i++)
        lk_image_set3(&bust.albedo, i, (lk_vec3){0.5f, 0.28f, 0.2f});
    assert_ok(lk_bust_act(&bust, &sculpt, &performance.units, &lk_one_thread, &err), &err);
    return bust;
}

lk_asset performer_pose(const char *shot) { return pose(shot, 512); }

lk_actor performer_actor(const char *shot) {
    const size_t count = head.polygons.mesh.vertex_count;
    lk_asset bust = pose(shot, 64);
    lk_polygons polygons = {0};
    lk_template copy;
    lk_actor actor;
    lk_error err;
    assert_ok(lk_polygons_append(&polygons, &head.polygons, 0, &err), &err);
    memcpy(polygons.mesh.positions_mm, bust.mesh.positions_mm, count * sizeof(lk_vec3));
    assert_ok(lk_template_create(&copy, &polygons, &err), &err);
    memcpy(copy.regions, head.regions, count);
    memcpy(copy.landmarks, head.landmarks, sizeof head.landmarks);
    assert_ok(lk_actor_create(&actor, &copy, &err), &err);
    actor.map_size = 64, actor.tile_count = 1, actor.tiles[0] = 1001;
    for (size_t v = 0; v < count; v++) actor.seen[v] = bust.mesh.positions_mm[v].z > 0;
    lk_asset_free(&bust);
    return actor;
}

void performer_add(lk_actor *actor, const char *shot, const char *name) {
    lk_asset bust = pose(shot, 64);
    lk_blendshape *shape;
    lk_error err;
    assert_ok(lk_actor_add_shape(&shape, actor, name, &err), &err);
    shape->expression = actor->expression_count++;
    for (size_t v = 0; v < actor->template_vertex_count; v++)
        shape->offsets_mm[v] = lk_sub(bust.mesh.positions_mm[v], actor->head.polygons.mesh.positions_mm[v]);
    lk_asset_free(&bust);
}

static void write_view(const char *folder, const lk_scan_view *view, const lk_asset *bust,
                       const lk_ray_scene *rays) {
    const lk_lens lens = lk_camera_lens(&view->camera);
    char path[PATH_MAX];
    lk_image albedo;
    lk_error err;
    assert_ok(lk_image_create(&albedo, view->camera.width, view->camera.height, 3, &err), &err);
    for (int y = 0; y < albedo.height; y++)
        for (int x = 0; x < albedo.width; x++) {
            lk_hit hit;
            if (!lk_ray_cast(&hit, rays, lens.eye_mm, lk_lens_ray(&lens, (float)x, (float)y))) continue;
            const lk_vec2 *uv = bust->uvs + 3 * (size_t)hit.triangle;
            const lk_vec3 at = lk_within((lk_vec3){uv[0].x, uv[0].y, 0}, (lk_vec3){uv[1].x, uv[1].y, 0},
                                         (lk_vec3){uv[2].x, uv[2].y, 0}, hit.u, hit.v);
            const lk_vec2 texel = lk_asset_texel(&bust->albedo, (lk_vec2){at.x, at.y});
            for (int c = 0; c < 3; c++)
                lk_image_row(&albedo, c, y)[x] = lk_image_sample(&bust->albedo, c, texel.x, texel.y);
        }
    assert_ok(lk_path_format(path, &err, "%s/views/%s", folder, view->name), &err);
    assert_ok(lk_folder_make(path, &err), &err);
    assert_ok(lk_path_format(path, &err, "%s/views/%s/albedo.exr", folder, view->name), &err);
    assert_ok(lk_image_write_exr(path, &albedo, &err), &err);
    lk_image_free(&albedo);
}

void performer_scan(const char *folder, const lk_asset *bust) {
    const lk_vec3 aim_mm = {0, -4, 65};
    lk_scan *scan = calloc(1, sizeof *scan);
    lk_ray_scene *rays;
    char path[PATH_MAX];
    lk_error err;
    assert_ok(lk_ray_scene_create(&rays, &bust->mesh, &lk_one_thread, &err), &err);
    scan->vertex_count = bust->mesh.vertex_count, scan->triangle_count = bust->mesh.triangle_count;
    for (; scan->view_count < 3; scan->view_count++) {
        const float turn_rad = 0.4f * (float)(scan->view_count - 1);
        const lk_vec3 eye_mm = lk_add_scaled(aim_mm, (lk_vec3){sinf(turn_rad), 0, cosf(turn_rad)}, 1000);
        lk_scan_view *view = &scan->views[scan->view_count];
        *view = (lk_scan_view){{(char)('a' + scan->view_count)},
                               lk_camera_look_at(eye_mm, aim_mm, 320, 320, 3300),
                               1,
                               .has_map[LK_MAP_ALBEDO] = true};
        write_view(folder, view, bust, rays);
    }
    assert_ok(lk_path_join(path, folder, LK_SCAN_MESH, &err), &err);
    assert_ok(lk_ply_write(path, &bust->mesh, &err), &err);
    assert_ok(lk_path_join(path, folder, LK_SCAN_MANIFEST, &err), &err);
    assert_ok(lk_scan_write(path, scan, &err), &err);
    lk_ray_scene_free(rays);
    free(scan);
}
