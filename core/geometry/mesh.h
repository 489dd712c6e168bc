// core/geometry/mesh.h: a triangle mesh in the stage frame.
#pragma once
#include "core/error.h"
#include "core/geometry/vector.h"

#include <stddef.h>
#include <stdint.h>

#define LK_NO_TRIANGLE UINT32_MAX

typedef struct {
    uint32_t corner[3]; // anticlockwise from outside
} lk_triangle;

typedef struct {
    size_t vertex_count, triangle_count;
    lk_vec3 *positions_mm; // with one spare at the end, since Embree reads 16 bytes of each
    lk_triangle *triangles;
} lk_mesh;

// Zeroed positions and triangles, for the caller to fill. The counts may be lowered afterwards.
LK_MUST_CHECK lk_status lk_mesh_create(lk_mesh *out, size_t vertex_count, size_t triangle_count,
                                       lk_error *err);
void lk_mesh_free(lk_mesh *mesh);

// Fills one area-weighted unit normal per vertex; zero for a vertex in no triangle.
void lk_mesh_normals(lk_vec3 *normals, const lk_mesh *mesh);
