#include "acquire/virtual/bust/kit.h"

#include "core/memory.h"

#include <assert.h>
#include <string.h>

// Vertices or triangles: about twice what all the parts take together.
enum { ROOM = 400000 };

static lk_status make_room(lk_kit *kit, lk_error *err) {
    lk_asset *bust = kit->bust;
    const size_t vertices = bust->mesh.vertex_count, triangles = bust->mesh.triangle_count;
    lk_vec2 *uvs;
    lk_status status;
    kit->bare = bust->mesh, bust->mesh = (lk_mesh){0};
    LK_TRY(lk_mesh_create(&bust->mesh, vertices + ROOM, triangles + ROOM, err));
    bust->mesh.vertex_count = vertices, bust->mesh.triangle_count = triangles;
    memcpy(bust->mesh.positions_mm, kit->bare.positions_mm, vertices * sizeof(lk_vec3));
    memcpy(bust->mesh.triangles, kit->bare.triangles, triangles * sizeof(lk_triangle));
    LK_TRY(LK_ALLOCATE(uvs, 3 * (triangles + ROOM), err));
    memcpy(uvs, bust->uvs, 3 * triangles * sizeof *uvs);
    free(bust->uvs);
    bust->uvs = uvs;
done:
    return status;
}

lk_status lk_kit_create(lk_kit *out, lk_asset *bust, lk_error *err) {
    *out = (lk_kit){.bust = bust};
    lk_status status;
    LK_TRY(lk_swatches_add(bust, err));
    LK_TRY(make_room(out, err));
done:
    return status;
}

void lk_kit_free(lk_kit *kit) {
    lk_ray_scene_free(kit->rays);
    lk_mesh_free(&kit->bare);
    *kit = (lk_kit){0};
}

bool lk_kit_find_skin(lk_skin_point *out, const lk_kit *kit, lk_vec3 from_mm, lk_vec3 direction) {
    lk_hit hit;
    if (!lk_ray_cast(&hit, kit->rays, from_mm, direction)) return false;
    const uint32_t *corner = kit->bare.triangles[hit.triangle].corner;
    const lk_vec3 *p = kit->bare.positions_mm;
    out->at_mm = lk_add_scaled(from_mm, direction, hit.distance);
    out->normal = lk_unit(lk_cross(lk_sub(p[corner[1]], p[corner[0]]), lk_sub(p[corner[2]], p[corner[0]])));
    return true;
}

lk_skin_point lk_kit_face(const lk_kit *kit, float x_mm, float y_mm) {
    lk_skin_point point = {0};
    // A ray exactly along an edge can slip between two triangles.
    for (int attempt = 0; attempt < 4; attempt++)
        if (lk_kit_find_skin(&point, kit, (lk_vec3){x_mm + 1e-3f * (float)attempt, y_mm, 110},
                             (lk_vec3){0, 0, -1}) &&
            point.normal.z > 0)
            break;
    return point;
}

uint32_t lk_kit_add_vertex(const lk_kit *kit, lk_vec3 position_mm) {
    lk_mesh *mesh = &kit->bust->mesh;
    assert(mesh->vertex_count < kit->bare.vertex_count + ROOM);
    mesh->positions_mm[mesh->vertex_count] = position_mm;
    return (uint32_t)mesh->vertex_count++;
}

void lk_kit_add_triangle(const lk_kit *kit, lk_triangle triangle, const lk_vec2 uvs[3]) {
    lk_mesh *mesh = &kit->bust->mesh;
    assert(mesh->triangle_count < kit->bare.triangle_count + ROOM);
    memcpy(kit->bust->uvs + 3 * mesh->triangle_count, uvs, 3 * sizeof *uvs);
    mesh->triangles[mesh->triangle_count++] = triangle;
}

void lk_kit_add_sheet(const lk_kit *kit, const lk_vec3 *points_mm, int columns, int rows, lk_swatch swatch) {
    static const int halves[2][3][2] = {{{0, 0}, {0, 1}, {1, 1}}, {{0, 0}, {1, 1}, {1, 0}}};
    const uint32_t first = (uint32_t)kit->bust->mesh.vertex_count;
    for (int i = 0; i < columns * rows; i++) lk_kit_add_vertex(kit, points_mm[i]);
    for (int i = 0; i < 2 * (columns - 1) * (rows - 1); i++) {
        lk_triangle triangle;
        lk_vec2 uvs[3];
        for (int k = 0; k < 3; k++) {
            const int column = i / 2 % (columns - 1) + halves[i % 2][k][0];
            const int row = i / 2 / (columns - 1) + halves[i % 2][k][1];
            triangle.corner[k] = first + (uint32_t)(row * columns + column);
            uvs[k] = lk_swatch_uv(kit->bust, swatch, (float)column / (float)(columns - 1),
                                  (float)row / (float)(rows - 1));
        }
        lk_kit_add_triangle(kit, triangle, uvs);
    }
}
