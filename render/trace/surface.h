// render/trace/surface.h: an asset made ready for rays, and what a ray finds where it hits.
#pragma once
#include "core/asset.h"
#include "core/geometry/rays.h"

// A zeroed surface is empty and safe to free.
typedef struct {
    const lk_asset *asset; // borrowed
    lk_ray_scene *rays;
    lk_vec3 *vertex_normals;
    float scale;
} lk_surface;

// Both normals are on the side that the ray came from.
typedef struct {
    lk_vec3 position_mm, normal; // with the fine displacement
    lk_vec3 smooth_normal;       // without it
    lk_vec3 clear_mm;            // just off the mesh: where further rays start
    lk_vec3 albedo;
    float reflectance, roughness;
} lk_surface_point;

// `scale` multiplies the tracer's own lengths, such as the spacing of shadow rays. 1 suits a head.
LK_MUST_CHECK lk_status lk_surface_create(lk_surface *out, const lk_asset *asset, float scale,
                                          const lk_job *job, lk_error *err);
void lk_surface_free(lk_surface *surface);

// `footprint_mm` is the width of surface that the ray stands for; finer relief is averaged away.
lk_surface_point lk_surface_at(const lk_surface *surface, lk_hit hit, lk_vec3 origin_mm, float footprint_mm);
