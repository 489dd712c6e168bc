#include "render/path/point.h"

#include "core/look.h"
#include "core/optics/lobe.h"
#include "render/trace/surface.h"

#define LEAST_FACING 0.02f // as in lk_specular_lobe
#define LEAST_ROUGHNESS 0.005f
#define MOST_SCAN_LIFT_MM 0.4f
#define CREASE_COSINE 0.7f

LK_INLINE void gather(lk_vec3 out[3], const lk_vec3 *values, const uint32_t corner[3]) {
    for (int k = 0; k < 3; k++) out[k] = values[corner[k]];
}

LK_INLINE void gather_between(lk_vec3 out[3], const lk_vec3 *from, const lk_vec3 *to, float share,
                              const uint32_t corner[3]) {
    for (int k = 0; k < 3; k++) out[k] = lk_lerp(from[corner[k]], to[corner[k]], share);
}

void lk_object_corners(lk_vec3 corners_mm[3], const lk_object *object, uint32_t triangle, float time) {
    const lk_mesh *mesh = &object->asset->mesh;
    float share;
    const int step = lk_movement_segment(&share, object->shape_count, time);
    if (object->shape_count)
        gather_between(corners_mm, object->shapes[step],
                       object->shapes[lk_min_int(step + 1, object->shape_count - 1)], share,
                       mesh->triangles[triangle].corner);
    else
        gather(corners_mm, mesh->positions_mm, mesh->triangles[triangle].corner);
}

LK_INLINE void read_skin(lk_point *point, const lk_skin_vertex *skin, const uint32_t corner[3], lk_hit hit) {
    float values[LK_SKIN_VALUES];
    const int16_t *a = skin[corner[0]].values, *b = skin[corner[1]].values, *c = skin[corner[2]].values;
    const float u = hit.u / LK_SKIN_ONE, v = hit.v / LK_SKIN_ONE, w = 1.0f / LK_SKIN_ONE - u - v;
    for (int i = 0; i < LK_SKIN_VALUES; i++) values[i] = w * (float)a[i] + u * (float)b[i] + v * (float)c[i];
    const float *n = values + LK_SKIN_NORMALS, *albedo = values + LK_SKIN_ALBEDO;
    point->albedo = (lk_vec3){lk_max(albedo[0], 0), lk_max(albedo[1], 0), lk_max(albedo[2], 0)};
    point->reflectance = values[LK_SKIN_SPECULAR], point->roughness = values[LK_SKIN_ROUGHNESS];
    point->normal = lk_unit((lk_vec3){n[0], n[1], n[2]});
    for (int k = 0; k < 3; k++)
        point->diffuse[k] = lk_unit((lk_vec3){n[3 * k + 3], n[3 * k + 4], n[3 * k + 5]});
    point->smooth = point->diffuse[0]; // red's is blurred the most
}

LK_INLINE void set_normals(lk_point *point, lk_vec3 normal) {
    point->normal = point->diffuse[0] = point->diffuse[1] = point->diffuse[2] = normal;
}

// Normals that are averaged over a sharp edge would make a cushion of a box, and those of a sheet with faces
// on both sides cancel. Skin has folds but no edges.
static bool is_flat(const lk_object *object, const lk_vec3 normals[3], lk_vec3 facet) {
    const float least = object->material.kind == LK_MATERIAL_SKIN ? 0 : CREASE_COSINE;
    bool flat = object->flat;
    for (int k = 0; k < 3; k++) flat |= lk_dot(normals[k], facet) <= least;
    return flat;
}

// The virtual stage's own reading of maps, as from outside the mesh at rest.
static void read_maps(lk_point *point, const lk_ready_object *ready, const lk_vec3 normals[3], lk_hit hit,
                      float footprint_mm) {
    const lk_asset *asset = ready->object->asset;
    lk_vec3 rest_mm[3];
    gather(rest_mm, asset->mesh.positions_mm, asset->mesh.triangles[hit.triangle].corner);
    const lk_vec3 facet = lk_unit(lk_cross(lk_sub(rest_mm[1], rest_mm[0]), lk_sub(rest_mm[2], rest_mm[0])));
    const lk_surface surface = {.asset = asset, .vertex_normals = (lk_vec3 *)ready->normals, .scale = 1};
    const lk_surface_point found = lk_surface_at(
        &surface, hit, lk_add_scaled(rest_mm[0], facet, 1 + lk_length(rest_mm[0])), footprint_mm);
    point->albedo = asset->albedo.pixels ? found.albedo : (lk_vec3){1, 1, 1};
    point->reflectance = found.reflectance, point->roughness = found.roughness;
    point->flat = is_flat(ready->object, normals, facet);
    point->smooth = point->flat ? facet : found.smooth_normal;
    set_normals(point, lk_unit(lk_add(point->smooth, lk_sub(found.normal, found.smooth_normal))));
}

static lk_rotation frame_of(lk_vec3 normal, const lk_vec3 corners_mm[3]) {
    const lk_vec3 across = lk_unit(lk_cross(normal, lk_sub(corners_mm[1], corners_mm[0])));
    return lk_rotation_from_axes(lk_cross(across, normal), across, normal);
}

static void gather_shape_normals(lk_vec3 normals[3], const lk_ready_object *ready, uint32_t triangle,
                                 float time) {
    const lk_object *object = ready->object;
    const lk_mesh *mesh = &object->asset->mesh;
    float share;
    const int step = lk_movement_segment(&share, object->shape_count, time),
              next = lk_min_int(step + 1, object->shape_count - 1);
    gather_between(normals, ready->shape_normals + (size_t)step * mesh->vertex_count,
                   ready->shape_normals + (size_t)next * mesh->vertex_count, share,
                   mesh->triangles[triangle].corner);
}

// `normals` become those of the actor's shape. Its tangents turn too little within a frame to follow.
static void read_look(lk_point *point, lk_vec3 normals[3], lk_hit hit, float time, lk_shading shading) {
    const lk_object *object = point->ready->object;
    const lk_look *look = object->asset->look;
    const uint32_t triangle = look->drawn[hit.triangle];
    const bool hybrid = shading == LK_SHADING_HYBRID || shading >= LK_SHADING_NORMAL_RED;
    const bool bare = shading == LK_SHADING_NORMAL_SPECULAR && object->material.kind == LK_MATERIAL_SKIN;
    const lk_look_point found = lk_look_at(look, object->guise, triangle, hit.u, hit.v,
                                           hybrid ? LK_LOOK_HYBRID
                                           : bare ? LK_LOOK_NORMAL
                                                  : LK_LOOK_PLAIN);
    lk_tangent_frame frame =
        lk_tangent_frame_at(&object->guise->space, &look->actor.head.polygons, triangle, hit.u, hit.v);
    gather_shape_normals(normals, point->ready, hit.triangle, time);
    frame.normal = lk_blend_corners(normals, hit.u, hit.v);
    point->albedo = found.albedo, point->reflectance = found.reflectance, point->roughness = found.roughness;
    point->opaque = !found.is_skin, point->smooth = lk_unit(frame.normal);
    set_normals(point, lk_tangent_decode(frame, found.normal));
    for (int k = 0; hybrid && k < 3; k++) point->diffuse[k] = lk_tangent_decode(frame, found.diffuse[k]);
}

// Carries the normals along with the skin, from the mesh at rest to its shape. `normals` become the shape's.
static void follow_shape(lk_point *point, lk_vec3 normals[3], const lk_vec3 corners_mm[3], lk_hit hit,
                         float time) {
    const lk_object *object = point->ready->object;
    const lk_mesh *mesh = &object->asset->mesh;
    const uint32_t *corner = mesh->triangles[hit.triangle].corner;
    lk_vec3 rest_mm[3];
    gather(rest_mm, mesh->positions_mm, corner);
    const lk_vec3 rest = point->flat ? point->smooth : lk_unit(lk_blend_corners(normals, hit.u, hit.v));
    gather_shape_normals(normals, point->ready, hit.triangle, time);
    const lk_vec3 shaped = point->flat ? point->facet : lk_unit(lk_blend_corners(normals, hit.u, hit.v));
    const lk_rotation turn =
        lk_rotation_compose(frame_of(shaped, corners_mm), lk_rotation_inverse(frame_of(rest, rest_mm)));
    point->smooth = lk_rotate(turn, point->smooth), point->normal = lk_rotate(turn, point->normal);
    for (int k = 0; k < 3; k++) point->diffuse[k] = lk_rotate(turn, point->diffuse[k]);
}

// Rays start on the curved surface that the normals imply, or coarse facets would shadow one another in steps
// (Hanika, "Hacking the Shadow Terminator", 2021). A scan's start above its pores, whose shade its normals
// hold.
static lk_vec3 lift_mm(const lk_point *point, const lk_vec3 corners_mm[3], const lk_vec3 normals[3],
                       lk_hit hit, float side) {
    const lk_object *object = point->ready->object;
    if (object->asset->skin)
        return lk_scale(point->facet,
                        side * lk_min(lk_length(lk_sub(corners_mm[1], corners_mm[0])), MOST_SCAN_LIFT_MM));
    if (point->flat || lk_material_is_smooth(&object->material)) return (lk_vec3){0};
    lk_vec3 lifts_mm[3];
    for (int k = 0; k < 3; k++)
        lifts_mm[k] =
            lk_scale(normals[k],
                     side * lk_max(side * lk_dot(lk_sub(corners_mm[k], point->position_mm), normals[k]), 0));
    return lk_blend_corners(lifts_mm, hit.u, hit.v);
}

static void apply_material(lk_point *point, lk_shading shading, lk_vec3 mesh_normal) {
    const lk_object *object = point->ready->object;
    const lk_material *material = &object->material;
    point->albedo = lk_times(point->albedo, material->color);
    point->reflectance *= material->specular;
    point->roughness =
        lk_max(material->roughness < 0 ? point->roughness : material->roughness, LEAST_ROUGHNESS);
    const bool skin = material->kind == LK_MATERIAL_SKIN,
               plain = skin && (shading == LK_SHADING_LAMBERT || shading == LK_SHADING_CLAY);
    if (object->asset->skin && (plain || !skin)) set_normals(point, mesh_normal);
    if (plain) point->reflectance = 0;
    if (skin && shading == LK_SHADING_CLAY)
        point->albedo = (lk_vec3){LK_CLAY_ALBEDO, LK_CLAY_ALBEDO, LK_CLAY_ALBEDO};
    // The diffuse normals were blurred by the light's spreading, which is now traced instead.
    if (skin && shading == LK_SHADING_SKIN) set_normals(point, point->normal);
}

static void place(lk_point *point, const lk_placement *placement) {
    point->position_mm = lk_place_point(placement, point->position_mm),
    point->clear_mm = lk_place_point(placement, point->clear_mm);
    lk_vec3 *const normals[] = {&point->facet,      &point->smooth,     &point->normal,
                                &point->diffuse[0], &point->diffuse[1], &point->diffuse[2]};
    for (size_t i = 0; i < sizeof normals / sizeof *normals; i++)
        *normals[i] = lk_place_normal(placement, *normals[i]);
}

// A lobe whose normal faces away would have nothing to sample.
static void face_the_ray(lk_point *point) {
    if (point->behind) {
        point->facet = lk_scale(point->facet, -1), point->smooth = lk_scale(point->smooth, -1),
        point->normal = lk_scale(point->normal, -1);
        for (int k = 0; k < 3; k++) point->diffuse[k] = lk_scale(point->diffuse[k], -1);
    }
    const float facing = lk_dot(point->normal, point->to_eye);
    if (facing < LEAST_FACING)
        point->normal = lk_unit(lk_add_scaled(point->normal, point->to_eye, LEAST_FACING - facing));
}

// A scan is far larger than any cache, and its rows mostly run as the picture's do, so the next pixel will
// want these.
LK_INLINE void fetch_ahead(const lk_asset *asset, uint32_t triangle) {
    enum { AHEAD = 5 }; // vertices, which is about a line of the cache
    if (triangle + 2 * AHEAD >= asset->mesh.triangle_count) return;
    const lk_triangle *own = &asset->mesh.triangles[triangle];
    __builtin_prefetch(own + AHEAD), __builtin_prefetch(own + (ptrdiff_t)2 * AHEAD);
    for (int k = 0; k < 3; k++) {
        const size_t last = asset->mesh.vertex_count - 1,
                     next = own->corner[k] + AHEAD < last ? own->corner[k] + AHEAD : last;
        __builtin_prefetch(&asset->mesh.positions_mm[next]), __builtin_prefetch(&asset->skin[next]);
    }
}

void lk_point_at(lk_point *out, const lk_ready_object *ready, lk_hit hit, const lk_ray *ray,
                 float footprint_mm, lk_shading shading) {
    const lk_object *object = ready->object;
    const uint32_t *corner = object->asset->mesh.triangles[hit.triangle].corner;
    const lk_placement placement = ready->unmoved ? lk_unmoved : lk_movement_at(&object->motion, ray->time);
    lk_vec3 corners_mm[3], normals[3] = {0};
    if (object->asset->skin) fetch_ahead(object->asset, hit.triangle);
    lk_object_corners(corners_mm, object, hit.triangle, ray->time);
    if (ready->normals) gather(normals, ready->normals, corner);
    const float *coverage = object->coverage;
    out->coverage = coverage ? coverage[corner[0]] * (1 - hit.u - hit.v) + coverage[corner[1]] * hit.u +
                                   coverage[corner[2]] * hit.v
                             : 1;
    out->opaque = false, out->flat = object->flat, out->ready = ready,
    out->to_eye = lk_scale(ray->direction, -1);
    out->position_mm = lk_blend_corners(corners_mm, hit.u, hit.v);
    out->facet =
        lk_unit(lk_cross(lk_sub(corners_mm[1], corners_mm[0]), lk_sub(corners_mm[2], corners_mm[0])));
    out->behind =
        lk_dot(ready->unmoved ? out->facet : lk_place_normal(&placement, out->facet), out->to_eye) < 0;
    if (object->guise)
        read_look(out, normals, hit, ray->time, shading);
    else if (object->asset->skin)
        read_skin(out, object->asset->skin, corner, hit);
    else
        read_maps(out, ready, normals, hit, footprint_mm / placement.scale.x);
    if (object->shape_count && !object->guise) follow_shape(out, normals, corners_mm, hit, ray->time);
    apply_material(out, shading, lk_unit(lk_blend_corners(normals, hit.u, hit.v)));
    out->clear_mm = lk_add(out->position_mm, lift_mm(out, corners_mm, normals, hit, out->behind ? -1 : 1));
    if (!ready->unmoved) place(out, &placement);
    face_the_ray(out);
    // Rounding grows with the coordinates, and with the triangle.
    const float size_mm = lk_length(lk_times(corners_mm[0], placement.scale)) + lk_length(out->position_mm);
    out->gap_mm = 4e-6f * size_mm + 1e-4f;
    out->clear_mm = lk_add_scaled(out->clear_mm, out->facet, out->gap_mm);
}

// The share of unpolarised light that is reflected. `ratio` is the index on the far side over that on the
// near.
static float dielectric_reflectance(float *far_cosine, float cosine, float ratio) {
    const float squared = 1 - (1 - cosine * cosine) / (ratio * ratio);
    if (squared <= 0) return 1;
    const float c = *far_cosine = sqrtf(squared);
    return (lk_square((cosine - ratio * c) / (cosine + ratio * c)) +
            lk_square((ratio * cosine - c) / (ratio * cosine + c))) /
           2;
}

lk_vec3 lk_point_deflect(lk_ray *ray, const lk_point *point, float sample) {
    const lk_material *material = &point->ready->object->material;
    const float cosine = lk_min(lk_dot(point->normal, point->to_eye), 1),
                ratio = point->behind ? 1 / material->index : material->index;
    float far_cosine = 0;
    *ray = (lk_ray){point->clear_mm, lk_reflect(point->to_eye, point->normal), INFINITY, ray->time};
    if (material->kind == LK_MATERIAL_METAL)
        return (lk_vec3){lk_fresnel(point->albedo.x, cosine), lk_fresnel(point->albedo.y, cosine),
                         lk_fresnel(point->albedo.z, cosine)};
    if (sample < dielectric_reflectance(&far_cosine, cosine, ratio)) return (lk_vec3){1, 1, 1};
    ray->origin_mm = lk_add_scaled(point->position_mm, point->facet, -point->gap_mm);
    ray->direction = lk_unit(
        lk_add_scaled(lk_scale(point->to_eye, -1 / ratio), point->normal, cosine / ratio - far_cosine));
    return point->behind ? (lk_vec3){1, 1, 1} : point->albedo; // tinted once, on the way in
}
