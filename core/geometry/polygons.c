#include "core/geometry/polygons.h"

#include "core/memory.h"

lk_status lk_polygons_create(lk_polygons *out, size_t vertex_count, size_t uv_count, size_t face_count,
                             size_t corner_count, lk_error *err) {
    *out = (lk_polygons){.uv_count = uv_count, .face_count = face_count};
    const size_t triangle_count = corner_count - 2 * face_count;
    lk_status status;
    LK_TRY(lk_mesh_create(&out->mesh, vertex_count, triangle_count, err));
    LK_TRY(LK_ALLOCATE(out->uvs, uv_count, err));
    LK_TRY(LK_ALLOCATE(out->face_starts, face_count + 1, err));
    LK_TRY(LK_ALLOCATE(out->corners, corner_count, err));
    LK_TRY(LK_ALLOCATE(out->face_parts, face_count, err));
    LK_TRY(LK_ALLOCATE(out->triangle_corners, 3 * triangle_count, err));
    LK_TRY(LK_ALLOCATE(out->triangle_faces, triangle_count, err));
    out->face_starts[face_count] = (uint32_t)corner_count;
done:
    if (status) lk_polygons_free(out);
    return status;
}

void lk_polygons_split(lk_polygons *polygons) {
    size_t triangle = 0;
    for (size_t f = 0; f < polygons->face_count; f++) {
        const uint32_t first = polygons->face_starts[f];
        for (uint32_t last = first + 2; last < polygons->face_starts[f + 1]; last++, triangle++) {
            const uint32_t places[3] = {first, last - 1, last};
            polygons->triangle_faces[triangle] = (uint32_t)f;
            for (size_t k = 0; k < 3; k++) {
                polygons->triangle_corners[3 * triangle + k] = places[k];
                polygons->mesh.triangles[triangle].corner[k] = polygons->corners[places[k]].vertex;
            }
        }
    }
}

void lk_polygons_free(lk_polygons *polygons) {
    lk_mesh_free(&polygons->mesh);
    free(polygons->uvs);
    free(polygons->face_starts);
    free(polygons->corners);
    free(polygons->face_parts);
    free(polygons->triangle_corners);
    free(polygons->triangle_faces);
    *polygons = (lk_polygons){0};
}

// Copies `from` into `to`, after as many of each thing as `before` has.
static void copy_after(const lk_polygons *to, const lk_polygons *before, const lk_polygons *from,
                       int first_part) {
    const uint32_t vertices = (uint32_t)before->mesh.vertex_count, uvs = (uint32_t)before->uv_count;
    const uint32_t corners = (uint32_t)lk_polygons_corner_count(before);
    for (size_t v = 0; v < from->mesh.vertex_count; v++)
        to->mesh.positions_mm[vertices + v] = from->mesh.positions_mm[v];
    for (size_t i = 0; i < from->uv_count; i++) to->uvs[uvs + i] = from->uvs[i];
    for (size_t f = 0; f < from->face_count; f++) {
        to->face_starts[before->face_count + f] = corners + from->face_starts[f];
        to->face_parts[before->face_count + f] = (uint8_t)(first_part + from->face_parts[f]);
    }
    for (size_t c = 0; c < lk_polygons_corner_count(from); c++)
        to->corners[corners + c] =
            (lk_face_corner){vertices + from->corners[c].vertex, uvs + from->corners[c].uv};
}

lk_status lk_polygons_append(lk_polygons *polygons, const lk_polygons *more, int first_part, lk_error *err) {
    lk_polygons both;
    const lk_status status =
        lk_polygons_create(&both, polygons->mesh.vertex_count + more->mesh.vertex_count,
                           polygons->uv_count + more->uv_count, polygons->face_count + more->face_count,
                           lk_polygons_corner_count(polygons) + lk_polygons_corner_count(more), err);
    if (status) return status;
    copy_after(&both, &(lk_polygons){0}, polygons, 0);
    copy_after(&both, polygons, more, first_part);
    lk_polygons_split(&both);
    lk_polygons_free(polygons);
    *polygons = both;
    return LK_OK;
}
