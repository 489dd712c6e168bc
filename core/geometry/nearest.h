// core/geometry/nearest.h: the nearest point of a mesh, on Embree. Queries are safe from several threads.
#pragma once
#include "core/geometry/mesh.h"
#include "core/job.h"

#include <stdbool.h>

typedef struct lk_nearest_scene lk_nearest_scene;

typedef struct {
    lk_vec3 point_mm;
    lk_vec3 normal;  // the flat triangle's
    float shares[3]; // of its corners; one or two are exactly 0 on an edge or at a corner
    float distance_mm;
    uint32_t triangle;
} lk_nearest;

// Borrows `mesh`, which must outlive the scene and not change.
LK_MUST_CHECK lk_status lk_nearest_scene_create(lk_nearest_scene **out, const lk_mesh *mesh,
                                                const lk_job *job, lk_error *err);
void lk_nearest_scene_free(lk_nearest_scene *scene); // NULL is fine

// False if nothing lies within `reach_mm`, which may be infinite. Triangles with no area are passed over.
bool lk_nearest_find(lk_nearest *out, const lk_nearest_scene *scene, lk_vec3 point_mm, float reach_mm);

// The same among triangles whose normals have at least `least_cosine` with the unit vector `facing`.
bool lk_nearest_facing(lk_nearest *out, const lk_nearest_scene *scene, lk_vec3 point_mm, float reach_mm,
                       lk_vec3 facing, float least_cosine);

// What `values`, one for each vertex, come to at a point of a triangle.
LK_INLINE lk_vec3 lk_triangle_blend(const lk_vec3 *values, lk_triangle triangle, const float shares[3]) {
    const lk_vec3 first = lk_scale(values[triangle.corner[0]], shares[0]);
    return lk_add_scaled(lk_add_scaled(first, values[triangle.corner[1]], shares[1]),
                         values[triangle.corner[2]], shares[2]);
}
