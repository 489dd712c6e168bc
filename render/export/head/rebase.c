#include "render/export/head/rebase.h"

#include "render/asset/displaced.h"
#include "render/export/head/bands.h"

#include <string.h>

_Static_assert(2 * sizeof(lk_uv_texel) <= LK_BAND_SPARE_BYTES &&
                   (int)LK_UV_BAND_ROWS == (int)LK_TEXTURE_BLOCK,
               "two charts are drawn into a band's spare memory");

lk_status lk_charts_create(lk_uv_chart out[LK_TEXTURE_MAX_TILES], const lk_template *head,
                           const lk_texture *texture, lk_error *err) {
    lk_status status = LK_OK;
    memset(out, 0, LK_TEXTURE_MAX_TILES * sizeof *out);
    for (int i = 0; !status && i < texture->tile_count; i++)
        status = lk_baked_chart(&out[i], head, texture->tiles[i], texture->size, err);
    return status;
}

void lk_charts_free(lk_uv_chart charts[LK_TEXTURE_MAX_TILES]) {
    for (int i = 0; i < LK_TEXTURE_MAX_TILES; i++) lk_uv_chart_free(&charts[i]);
}

typedef struct {
    const lk_polygons *polygons;
    const lk_tangent_space *space;
    lk_uv_chart charts[LK_TEXTURE_MAX_TILES];
} surface;

typedef struct {
    lk_tangent_frame frame;
    lk_vec3 point_mm;
} spot;

// A sliver's shares run wild in the margin, so they are kept within it.
LK_INLINE spot spot_at(const surface *s, lk_uv_texel texel) {
    const float u = lk_max(texel.u, 0), v = lk_max(texel.v, 0), sum = lk_max(u + v, 1);
    const uint32_t *corner = s->polygons->mesh.triangles[texel.triangle].corner;
    const lk_vec3 *p = s->polygons->mesh.positions_mm;
    return (spot){lk_tangent_frame_at(s->space, s->polygons, texel.triangle, u / sum, v / sum),
                  lk_within(p[corner[0]], p[corner[1]], p[corner[2]], u / sum, v / sum)};
}

static void rebase_band(const lk_band *band, const void *context) {
    const surface *pair = context;
    const size_t area = lk_image_area(&band->pixels);
    lk_uv_texel *texels = band->spare;
    for (size_t i = 0; i < 2; i++)
        lk_uv_draw(texels + i * area, &pair[i].charts[band->tile], band->top / LK_UV_BAND_ROWS);
    for (size_t i = 0; i < area; i++) {
        if (texels[i].triangle == LK_NO_TRIANGLE || texels[area + i].triangle == LK_NO_TRIANGLE) continue;
        const spot to = spot_at(&pair[0], texels[i]), from = spot_at(&pair[1], texels[area + i]);
        if (band->pixels.channels == 1) {
            const lk_vec3 point_mm =
                lk_add_scaled(from.point_mm, lk_unit(from.frame.normal), band->pixels.pixels[i]);
            band->pixels.pixels[i] = lk_dot(lk_sub(point_mm, to.point_mm), lk_unit(to.frame.normal));
        } else {
            const lk_vec3 value = lk_image_get3(&band->pixels, i);
            const lk_vec3 turned = lk_tangent_encode(to.frame, lk_tangent_decode(from.frame, value));
            lk_image_set3(&band->pixels, i, lk_scale(turned, lk_length(value)));
        }
    }
}

lk_status lk_texture_rebase(const lk_texture *texture, const lk_template *to,
                            const lk_tangent_space *to_space, const lk_template *from,
                            const lk_tangent_space *from_space, const lk_job *job, lk_error *err) {
    surface pair[2] = {{.polygons = &to->polygons, .space = to_space},
                       {.polygons = &from->polygons, .space = from_space}};
    lk_status status;
    LK_TRY(lk_charts_create(pair[0].charts, to, texture, err));
    LK_TRY(lk_charts_create(pair[1].charts, from, texture, err));
    status = lk_bands_edit(texture, rebase_band, pair, job, err);
done:
    lk_charts_free(pair[0].charts), lk_charts_free(pair[1].charts);
    return status;
}
