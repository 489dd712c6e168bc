#include "render/trace/surface.h"

#include "core/memory.h"
#include "core/optics/lobe.h"

// Enough that a smooth-shaded mesh of millimetre facets does not shadow itself.
#define CLEARANCE_MM 0.1f

lk_status lk_surface_create(lk_surface *out, const lk_asset *asset, float scale, const lk_job *job,
                            lk_error *err) {
    *out = (lk_surface){.asset = asset, .scale = scale};
    lk_status status;
    LK_TRY(lk_ray_scene_create(&out->rays, &asset->mesh, job, err));
    LK_TRY(LK_ALLOCATE(out->vertex_normals, asset->mesh.vertex_count, err));
    lk_mesh_normals(out->vertex_normals, &asset->mesh);
done:
    if (status) lk_surface_free(out);
    return status;
}

void lk_surface_free(lk_surface *surface) {
    lk_ray_scene_free(surface->rays);
    free(surface->vertex_normals);
    *surface = (lk_surface){0};
}

static lk_vec3 blend_corners(const lk_vec3 *values, const uint32_t corner[3], lk_hit hit) {
    lk_vec3 sum = lk_scale(values[corner[0]], 1 - hit.u - hit.v);
    return lk_add_scaled(lk_add_scaled(sum, values[corner[1]], hit.u), values[corner[2]], hit.v);
}

LK_INLINE float look_up(const lk_image *map, int channel, lk_vec2 uv, float otherwise) {
    if (!map->pixels) return otherwise;
    lk_vec2 texel = lk_asset_texel(map, uv);
    return lk_image_sample(map, channel, texel.x, texel.y);
}

// How u and v change per millimetre across a triangle.
typedef struct {
    lk_vec3 u, v;
} uv_gradient;

static uv_gradient find_uv_gradient(const lk_vec2 uvs[3], const lk_vec3 edges[2], lk_vec3 area) {
    float inverse = 1 / (lk_dot(area, area) + FLT_MIN);
    lk_vec3 second = lk_scale(lk_cross(edges[1], area), inverse);
    lk_vec3 third = lk_scale(lk_cross(area, edges[0]), inverse);
    return (uv_gradient){lk_add_scaled(lk_scale(second, uvs[1].x - uvs[0].x), third, uvs[2].x - uvs[0].x),
                         lk_add_scaled(lk_scale(second, uvs[1].y - uvs[0].y), third, uvs[2].y - uvs[0].y)};
}

// Tilts the normal by the map's slope across the footprint, or across a texel if that is wider, and
// returns the map's height.
static float bump(lk_vec3 *normal, const lk_image *map, lk_vec2 uv, uv_gradient gradient,
                  float footprint_mm) {
    float texels_per_mm =
        lk_max(lk_length(gradient.u) * (float)map->width, lk_length(gradient.v) * (float)map->height);
    float reach_mm = lk_max(footprint_mm, 1 / (texels_per_mm + 1e-6f)) / 2, height_mm = 0;
    lk_vec3 tangents[2];
    lk_tangents(&tangents[0], &tangents[1], *normal);
    for (int axis = 0; axis < 2; axis++) {
        float du = lk_dot(gradient.u, tangents[axis]) * reach_mm;
        float dv = lk_dot(gradient.v, tangents[axis]) * reach_mm;
        float ahead_mm = look_up(map, 0, (lk_vec2){uv.x + du, uv.y + dv}, 0);
        float behind_mm = look_up(map, 0, (lk_vec2){uv.x - du, uv.y - dv}, 0);
        *normal = lk_add_scaled(*normal, tangents[axis], (behind_mm - ahead_mm) / (2 * reach_mm));
        height_mm += (ahead_mm + behind_mm) / 4;
    }
    *normal = lk_unit(*normal);
    return height_mm;
}

lk_surface_point lk_surface_at(const lk_surface *surface, lk_hit hit, lk_vec3 origin_mm, float footprint_mm) {
    const lk_asset *asset = surface->asset;
    const uint32_t *corner = asset->mesh.triangles[hit.triangle].corner;
    const lk_vec3 *p = asset->mesh.positions_mm;
    const lk_vec3 edges[2] = {lk_sub(p[corner[1]], p[corner[0]]), lk_sub(p[corner[2]], p[corner[0]])};
    lk_vec3 area = lk_cross(edges[0], edges[1]);

    lk_surface_point point = {.position_mm = blend_corners(p, corner, hit)};
    lk_vec3 to_origin = lk_sub(origin_mm, point.position_mm);
    float side = lk_dot(area, to_origin) < 0 ? -1 : 1;
    lk_vec3 normal = lk_unit(blend_corners(surface->vertex_normals, corner, hit));
    point.smooth_normal = lk_scale(normal, side);
    point.clear_mm = lk_add_scaled(point.position_mm, lk_unit(area), side * CLEARANCE_MM * surface->scale);

    lk_vec2 uv = {0};
    if (asset->uvs) {
        const lk_vec2 *uvs = asset->uvs + 3 * (size_t)hit.triangle;
        uv = (lk_vec2){uvs[0].x + (uvs[1].x - uvs[0].x) * hit.u + (uvs[2].x - uvs[0].x) * hit.v,
                       uvs[0].y + (uvs[1].y - uvs[0].y) * hit.u + (uvs[2].y - uvs[0].y) * hit.v};
        if (asset->displacement_mm.pixels) {
            float height_mm = side * bump(&normal, &asset->displacement_mm, uv,
                                          find_uv_gradient(uvs, edges, area), footprint_mm);
            // To first order the ray meets the relief this much sooner; limited at grazing angles.
            lk_vec3 back = lk_unit(to_origin);
            float sooner_mm = height_mm / lk_max(lk_dot(back, point.smooth_normal), 0.25f);
            point.position_mm = lk_add_scaled(point.position_mm, back, sooner_mm);
        }
    }
    point.normal = lk_scale(normal, side);
    point.albedo = (lk_vec3){look_up(&asset->albedo, 0, uv, 0.5f), look_up(&asset->albedo, 1, uv, 0.5f),
                             look_up(&asset->albedo, 2, uv, 0.5f)};
    point.reflectance = look_up(&asset->specular, 0, uv, LK_SKIN_REFLECTANCE);
    point.roughness = look_up(&asset->roughness, 0, uv, 0.3f);
    return point;
}
