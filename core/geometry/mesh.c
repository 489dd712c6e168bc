#include "core/geometry/mesh.h"

#include "core/memory.h"

#include <string.h>

lk_status lk_mesh_create(lk_mesh *out, size_t vertex_count, size_t triangle_count, lk_error *err) {
    *out = (lk_mesh){.vertex_count = vertex_count, .triangle_count = triangle_count};
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->positions_mm, vertex_count + 1, err));
    LK_TRY(LK_ALLOCATE(out->triangles, triangle_count, err));
done:
    if (status) lk_mesh_free(out);
    return status;
}

void lk_mesh_free(lk_mesh *mesh) {
    free(mesh->positions_mm);
    free(mesh->triangles);
    *mesh = (lk_mesh){0};
}

void lk_mesh_normals(lk_vec3 *normals, const lk_mesh *mesh) {
    memset(normals, 0, mesh->vertex_count * sizeof *normals);
    const lk_vec3 *p = mesh->positions_mm;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *corner = mesh->triangles[t].corner;
        lk_vec3 area = lk_cross(lk_sub(p[corner[1]], p[corner[0]]), lk_sub(p[corner[2]], p[corner[0]]));
        for (int k = 0; k < 3; k++) normals[corner[k]] = lk_add(normals[corner[k]], area);
    }
    for (size_t v = 0; v < mesh->vertex_count; v++) normals[v] = lk_unit(normals[v]);
}
