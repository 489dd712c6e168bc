// core/geometry/polygons.h: a mesh of quads and other polygons with UVs, exactly as an artist's file has it.
#pragma once
#include "core/geometry/mesh.h"

typedef struct {
    uint32_t vertex, uv;
} lk_face_corner;

// Zeroed, it is empty and safe to free.
typedef struct {
    // The vertices, and each face as a fan of triangles from its first corner, so that every shape of a mesh
    // has the same triangles.
    lk_mesh mesh;
    size_t uv_count, face_count;
    lk_vec2 *uvs;               // as in OBJ: v points up, and UDIM tiles lie past 1
    uint32_t *face_starts;      // face f has the corners from face_starts[f] up to face_starts[f + 1]
    lk_face_corner *corners;    // anticlockwise from outside
    uint8_t *face_parts;        // the material of each face
    uint32_t *triangle_corners; // three places in `corners` for each triangle
    uint32_t *triangle_faces;
} lk_polygons;

// Zeroed arrays. The caller fills the positions, UVs, face starts, corners and parts, and then calls
// lk_polygons_split. Every face has three corners or more. After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_polygons_create(lk_polygons *out, size_t vertex_count, size_t uv_count,
                                           size_t face_count, size_t corner_count, lk_error *err);
void lk_polygons_split(lk_polygons *polygons); // fills in the triangles
void lk_polygons_free(lk_polygons *polygons);

// Adds `more` after what `polygons` has, which may be nothing, with its parts counted from `first_part`.
LK_MUST_CHECK lk_status lk_polygons_append(lk_polygons *polygons, const lk_polygons *more, int first_part,
                                           lk_error *err);

static inline size_t lk_polygons_corner_count(const lk_polygons *polygons) {
    return polygons->face_count ? polygons->face_starts[polygons->face_count] : 0;
}

// The triangles that come before face `face`, which may be the count of faces.
static inline size_t lk_polygons_triangles_before(const lk_polygons *polygons, size_t face) {
    return face ? polygons->face_starts[face] - 2 * face : 0;
}

LK_INLINE lk_vec2 lk_polygons_uv(const lk_polygons *polygons, size_t triangle, int corner) {
    return polygons->uvs[polygons->corners[polygons->triangle_corners[3 * triangle + (size_t)corner]].uv];
}
