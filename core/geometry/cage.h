// core/geometry/cage.h: a mesh of quads with UVs, as artists model and animate it.
#pragma once
#include "core/geometry/mesh.h"

typedef struct {
    uint32_t corner[4]; // anticlockwise from outside
    lk_vec2 uv[4];      // of each corner, so that a seam needs no second vertex
} lk_quad;

// A zeroed cage is empty and safe to free.
typedef struct {
    size_t vertex_count, quad_count;
    lk_vec3 *positions_mm;
    lk_quad *quads;
} lk_cage;

// Zeroed positions and quads, for the caller to fill. The counts may be lowered afterwards.
LK_MUST_CHECK lk_status lk_cage_create(lk_cage *out, size_t vertex_count, size_t quad_count, lk_error *err);
void lk_cage_free(lk_cage *cage);

// Perpendicular to the quad, and as long as its area in square millimetres.
lk_vec3 lk_cage_quad_area(const lk_cage *cage, size_t quad);

// Splits quad q along its shorter diagonal into triangles 2q and 2q + 1, keeping the vertices' order.
// `uvs` gets three per triangle and is released with free(). After a failure both are empty.
LK_MUST_CHECK lk_status lk_cage_triangulate(lk_mesh *out, lk_vec2 **uvs, const lk_cage *cage, lk_error *err);
