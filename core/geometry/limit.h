// core/geometry/limit.h: how far a mesh's Catmull-Clark limit surface lies from its flat triangles.
#pragma once
#include "core/geometry/polygons.h"

// Heights along the mesh's smooth normal: at the three corners, at the thirds of each edge from corner k to
// the next, and at the middle.
typedef struct {
    float corner_mm[3], edge_mm[3][2], middle_mm;
} lk_limit_heights;

// One for each triangle, released with free(). `normals` are lk_mesh_normals' at `positions_mm`. The surface
// is exact where four quads meet at every corner, and close elsewhere. An open border is a cubic B-spline.
LK_MUST_CHECK lk_status lk_limit_heights_create(lk_limit_heights **out, const lk_polygons *polygons,
                                                const lk_vec3 *positions_mm, const lk_vec3 *normals,
                                                lk_error *err);

// The cubic through them. `u` and `v` are the shares of the triangle's second and third corners.
LK_INLINE float lk_limit_height_mm(const lk_limit_heights *heights, float u, float v) {
    const float shares[4] = {1 - u - v, u, v, 1 - u - v};
    float sum = 27 * shares[0] * u * v * heights->middle_mm;
    for (int k = 0; k < 3; k++) {
        const float a = shares[k], b = shares[k + 1];
        sum += 0.5f * a * (3 * a - 1) * (3 * a - 2) * heights->corner_mm[k] +
               4.5f * a * b * ((3 * a - 1) * heights->edge_mm[k][0] + (3 * b - 1) * heights->edge_mm[k][1]);
    }
    return sum;
}
