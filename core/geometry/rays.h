// core/geometry/rays.h: ray queries against a mesh, on Embree. Queries are safe from several threads.
#pragma once
#include "core/geometry/mesh.h"
#include "core/job.h"

#include <stdbool.h>

typedef struct lk_ray_scene lk_ray_scene;

typedef struct {
    float distance; // in lengths of the ray's direction
    float u, v;     // the shares of the triangle's second and third corners
    uint32_t triangle;
} lk_hit;

// Borrows `mesh`, which must outlive the scene and not change. Both sides of a triangle stop a ray.
LK_MUST_CHECK lk_status lk_ray_scene_create(lk_ray_scene **out, const lk_mesh *mesh, const lk_job *job,
                                            lk_error *err);
void lk_ray_scene_free(lk_ray_scene *scene); // NULL is fine

// The nearest hit along origin + distance * direction, if there is one.
bool lk_ray_cast(lk_hit *hit, const lk_ray_scene *scene, lk_vec3 origin_mm, lk_vec3 direction);

// The same for `count` rays, fastest where neighbours point alike. A miss has an infinite distance.
void lk_ray_cast_many(lk_hit *hits, const lk_ray_scene *scene, lk_vec3 origin_mm, const lk_vec3 *directions,
                      int count);

// Sets visible[i] to 1 where nothing stands between the origin and targets_mm[i], else 0. An entry
// that is 0 on the way in stays 0 and costs no ray.
void lk_ray_visibility(float *visible, const lk_ray_scene *scene, lk_vec3 origin_mm,
                       const lk_vec3 *targets_mm, int count);
