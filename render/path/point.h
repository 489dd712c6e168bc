// render/path/point.h: what a ray finds where it hits, in the stage frame.
#pragma once
#include "render/path/renderer.h"

// Every normal is on the side that the ray came from.
typedef struct {
    const lk_ready_object *ready;
    lk_vec3 position_mm, clear_mm; // the second is just off the surface, where further rays start
    lk_vec3 to_eye;                // back along the ray
    lk_vec3 facet, smooth;         // the triangle's normal, and the surface's without its fine relief
    lk_vec3 normal, diffuse[3];    // for the specular lobe, and for the diffuse light of each colour
    lk_vec3 albedo;
    float reflectance, roughness;
    float coverage; // as in lk_object
    float gap_mm;   // that keeps a ray from hitting the triangle that it leaves
    bool behind;    // the ray met the triangle's back
    bool flat;      // the triangle is shaded on its own normal
    bool opaque;    // an actor's eye or tooth, in which no light spreads
} lk_point;

// `ray` has a unit direction. `footprint_mm` is the width of surface that it stands for; finer relief is
// averaged away.
void lk_point_at(lk_point *out, const lk_ready_object *ready, lk_hit hit, const lk_ray *ray,
                 float footprint_mm, lk_shading shading);

// The object's own vertices at `time`, for a triangle.
void lk_object_corners(lk_vec3 corners_mm[3], const lk_object *object, uint32_t triangle, float time);

LK_INLINE lk_vec3 lk_blend_corners(const lk_vec3 corners[3], float u, float v) {
    return lk_add_scaled(lk_add_scaled(lk_scale(corners[0], 1 - u - v), corners[1], u), corners[2], v);
}

// Glass, or a mirror.
LK_INLINE bool lk_material_is_smooth(const lk_material *material) {
    return material->kind == LK_MATERIAL_GLASS ||
           (material->kind == LK_MATERIAL_METAL && material->roughness >= 0 && material->roughness < 0.005f);
}

// Turns `ray` at a smooth point, by reflection or, for a `sample` above Fresnel's share, refraction. Gives
// the share of its light that goes on.
lk_vec3 lk_point_deflect(lk_ray *ray, const lk_point *point, float sample);
