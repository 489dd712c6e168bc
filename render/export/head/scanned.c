#include "render/export/head/scanned.h"

#include "core/geometry/uv.h"
#include "core/image/raster.h"
#include "core/memory.h"
#include "render/export/head/bands.h"

#include <string.h>

enum { LEAST_SIDE = 256 };    // the charts' margins need about this
#define TEXELS_PER_VERTEX 1.3 // charts never fill their square

static lk_status make_actor(lk_actor *out, const lk_decimated *surface, const lk_atlas *atlas, int size,
                            lk_error *err) {
    lk_polygons polygons;
    lk_template head;
    lk_status status;
    LK_TRY(lk_polygons_create(&polygons, surface->mesh.vertex_count, atlas->vertex_count,
                              atlas->triangle_count, 3 * atlas->triangle_count, err));
    memcpy(polygons.mesh.positions_mm, surface->mesh.positions_mm,
           surface->mesh.vertex_count * sizeof(lk_vec3));
    for (size_t i = 0; i < atlas->vertex_count; i++) {
        const lk_vec2 texel = lk_atlas_texel(atlas, &atlas->vertices[i]);
        polygons.uvs[i] = (lk_vec2){(texel.x + 0.5f) / (float)size, 1 - (texel.y + 0.5f) / (float)size};
    }
    for (size_t i = 0; i < 3 * atlas->triangle_count; i++) {
        const uint32_t charted = atlas->triangles[i / 3].corner[i % 3];
        polygons.corners[i] = (lk_face_corner){atlas->vertices[charted].vertex, charted};
        polygons.face_starts[i / 3] = (uint32_t)(i - i % 3);
    }
    lk_polygons_split(&polygons);
    LK_TRY(lk_template_create(&head, &polygons, err));
    LK_TRY(lk_actor_create(out, &head, err));
    out->map_size = size, out->tile_count = 1, out->tiles[0] = LK_FIRST_UV_TILE;
done:
    return status;
}

lk_status lk_scan_as_actor(lk_actor *out, lk_scan_texels *texels, const lk_asset *asset, const lk_scan *scan,
                           size_t budget, int most_map_size, const lk_job *job, lk_error *err) {
    lk_decimated surface = {0};
    lk_ray_scene *rays = NULL;
    lk_atlas atlas = {0};
    int size = LEAST_SIDE;
    lk_status status;
    while (size < most_map_size && (double)size * size < TEXELS_PER_VERTEX * (double)asset->mesh.vertex_count)
        size *= 2;
    LK_TRY(lk_decimate(&surface, &asset->mesh, budget, job, err));
    LK_TRY(lk_ray_scene_create(&rays, &surface.mesh, job, err));
    // A rough scan falls into more charts than a small map has room for.
    while ((status = lk_atlas_make(&atlas, &surface, rays, scan, (lk_atlas_limits){size, (double)size * size},
                                   err)) == LK_BAD_INPUT &&
           size < LK_TEXTURE_MAX_SIZE)
        lk_atlas_free(&atlas), size *= 2;
    if (status) goto done;
    *texels = (lk_scan_texels){.width = atlas.width, .height = atlas.height};
    LK_TRY(LK_ALLOCATE(texels->spots, (size_t)atlas.width * (size_t)atlas.height, err));
    LK_TRY(lk_maps_locate(texels->spots, &atlas, &surface, asset, scan, job, err));
    LK_TRY(make_actor(out, &surface, &atlas, size, err));
    memcpy(out->scatter_radius_mm, asset->scatter_radius_mm, sizeof out->scatter_radius_mm);
done:
    lk_atlas_free(&atlas);
    lk_ray_scene_free(rays);
    lk_decimated_free(&surface);
    return status;
}

typedef struct {
    lk_baked map;
    const lk_polygons *polygons;
    const lk_tangent_space *space;
    const lk_scan_texels *texels;
    const lk_asset *asset;
    int size, first; // of the map's values in a vertex's skin
    lk_vec3 blank;   // for what no chart covers, which small copies of the map blend in
} painter;

LK_INLINE lk_vec3 skin_of(const painter *p, size_t vertex) {
    const int16_t *values = p->asset->skin[vertex].values + p->first;
    return lk_scale((lk_vec3){values[0], values[1], values[2]}, 1.0f / LK_SKIN_ONE);
}

// The shares of the owner's second and third corners, at its point nearest to a texel or thereabouts.
LK_INLINE lk_vec2 shares_in(const painter *p, uint32_t owner, int x, int y) {
    lk_vec3 corners[3];
    for (int k = 0; k < 3; k++) {
        const lk_vec2 at =
            lk_uv_texel_position(lk_polygons_uv(p->polygons, owner, k), LK_FIRST_UV_TILE, p->size);
        corners[k] = (lk_vec3){at.x, at.y, 0};
    }
    const lk_vec3 s = lk_raster_shares(corners, (float)x, (float)y);
    const float u = lk_max(s.y, 0), v = lk_max(s.z, 0), sum = lk_max(s.x, 0) + u + v;
    return (lk_vec2){u / sum, v / sum};
}

LK_INLINE lk_vec3 value_at(const painter *p, const lk_texel_spot *spot, int x, int y) {
    const uint32_t *fine = spot->among.corner;
    const float u = spot->shares.x, v = spot->shares.y;
    const lk_vec3 skin = lk_within(skin_of(p, fine[0]), skin_of(p, fine[1]), skin_of(p, fine[2]), u, v);
    if (p->map != LK_BAKED_DISPLACEMENT && p->first < LK_SKIN_NORMALS) return skin;
    const lk_vec2 at = shares_in(p, spot->owner, x, y);
    const lk_tangent_frame frame = lk_tangent_frame_at(p->space, p->polygons, spot->owner, at.x, at.y);
    if (p->map != LK_BAKED_DISPLACEMENT) {
        // A sliver's frame may lean so far that the normal would point into the surface.
        const lk_vec3 normal = lk_tangent_encode(frame, skin);
        return lk_unit((lk_vec3){normal.x, normal.y, lk_max(normal.z, 0.05f)});
    }
    const lk_vec3 *full = p->asset->mesh.positions_mm, *own = p->polygons->mesh.positions_mm;
    const uint32_t *coarse = p->polygons->mesh.triangles[spot->owner].corner;
    const lk_vec3 apart_mm = lk_sub(lk_within(full[fine[0]], full[fine[1]], full[fine[2]], u, v),
                                    lk_within(own[coarse[0]], own[coarse[1]], own[coarse[2]], at.x, at.y));
    return (lk_vec3){.x = lk_dot(apart_mm, lk_unit(frame.normal))};
}

static void paint_band(const lk_band *band, const void *context) {
    const painter *p = context;
    for (int row = 0, y = band->top; row < band->pixels.height; row++, y++)
        for (int x = 0; x < p->size; x++) {
            const lk_texel_spot *spot =
                x < p->texels->width && y < p->texels->height
                    ? &p->texels->spots[(size_t)y * (size_t)p->texels->width + (size_t)x]
                    : NULL;
            const lk_vec3 value = spot && spot->owner != LK_NO_TRIANGLE ? value_at(p, spot, x, y) : p->blank;
            const size_t at = lk_image_index(&band->pixels, x, row);
            if (band->pixels.channels == 3)
                lk_image_set3(&band->pixels, at, value);
            else
                band->pixels.pixels[at] = value.x;
        }
}

static lk_vec3 typical_skin(const painter *p) {
    enum { SAMPLES = 1024 };
    lk_vec3 mean = {0};
    for (size_t i = 0; i < SAMPLES; i++)
        mean = lk_add_scaled(mean, skin_of(p, i * p->asset->mesh.vertex_count / SAMPLES), 1.0f / SAMPLES);
    return mean;
}

lk_status lk_scan_map(lk_texture *out, lk_baked map, const lk_actor *actor, const lk_tangent_space *space,
                      const lk_scan_texels *texels, const lk_asset *asset, const lk_job *job, lk_error *err) {
    const bool normal = map >= LK_BAKED_NORMAL_SPECULAR && map <= LK_BAKED_NORMAL_BLUE;
    painter p = {map,   &actor->head.polygons, space,          texels,
                 asset, actor->map_size,       LK_SKIN_ALBEDO, {0, 0, normal}};
    if (map == LK_BAKED_SPECULAR) p.first = LK_SKIN_SPECULAR;
    if (map == LK_BAKED_ROUGHNESS) p.first = LK_SKIN_ROUGHNESS;
    if (normal)
        p.first = LK_SKIN_NORMALS + 3 * (int)(map - LK_BAKED_NORMAL_SPECULAR);
    else if (map != LK_BAKED_DISPLACEMENT)
        p.blank = typical_skin(&p);
    const lk_status status =
        lk_texture_create(out, p.size, normal || map == LK_BAKED_ALBEDO ? 3 : 1, actor->tiles, 1, err);
    return status ? status : lk_bands_edit(out, paint_band, &p, job, err);
}
