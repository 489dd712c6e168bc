#include "render/asset/displaced.h"

#include "core/geometry/limit.h"
#include "core/geometry/tangents.h"
#include "core/memory.h"

#include <assert.h>

_Static_assert((int)LK_UV_BAND_ROWS == (int)LK_TEXTURE_BLOCK, "a band is stored as a row of blocks");

typedef struct {
    const lk_template *head;
    const lk_vec3 *positions_mm;
    const lk_texture *displacement_mm, *normals; // the second is NULL if the first is to be converted
    lk_tangent_space space;
    lk_limit_heights *limit;
} conversion;

lk_status lk_baked_chart(lk_uv_chart *out, const lk_template *head, int number, int size, lk_error *err) {
    bool *baked;
    *out = (lk_uv_chart){0};
    lk_status status = LK_ALLOCATE(baked, head->polygons.mesh.triangle_count, err);
    if (status) return status;
    for (size_t t = 0; t < head->polygons.mesh.triangle_count; t++) baked[t] = lk_triangle_is_baked(head, t);
    status = lk_uv_chart_create(out, &head->polygons, baked, number, size, lk_max((float)size / 256, 3), err);
    free(baked);
    return status;
}

// From the triangle's first corner, to keep its digits.
static lk_vec3 displaced_point(const conversion *c, uint32_t triangle, float u, float v, float height_mm) {
    const uint32_t *k = c->head->polygons.mesh.triangles[triangle].corner;
    const lk_vec3 *p = c->positions_mm, *n = c->space.normals;
    return lk_add_scaled(lk_within((lk_vec3){0}, lk_sub(p[k[1]], p[k[0]]), lk_sub(p[k[2]], p[k[0]]), u, v),
                         lk_unit(lk_within(n[k[0]], n[k[1]], n[k[2]], u, v)), height_mm);
}

// `heights` is the texel's place among rows of `width`, in which all four neighbours may be read.
static lk_vec3 normal_beyond(const conversion *c, lk_uv_texel at, lk_vec3 value, const float *heights,
                             int width) {
    lk_vec2 steps[2];
    lk_vec3 along[2];
    lk_uv_steps(&steps[0], &steps[1], &c->head->polygons, at.triangle, c->normals->size);
    for (int i = 0; i < 2; i++)
        along[i] = lk_sub(
            displaced_point(c, at.triangle, at.u + steps[i].x, at.v + steps[i].y, heights[i ? width : 1]),
            displaced_point(c, at.triangle, at.u - steps[i].x, at.v - steps[i].y, heights[i ? -width : -1]));
    const lk_tangent_frame frame =
        lk_tangent_frame_at(&c->space, &c->head->polygons, at.triangle, at.u, at.v);
    const lk_vec3 smooth = lk_unit(frame.normal), measured = lk_tangent_decode(frame, value);
    lk_vec3 own = lk_unit(lk_cross(along[0], along[1]));
    if (lk_dot(own, smooth) < 0) own = lk_scale(own, -1);
    // The least turn that takes the displaced normal to the smooth one, as two reflections.
    const lk_vec3 turned = lk_reflect(lk_reflect(measured, own), lk_unit(lk_add(own, smooth)));
    const lk_vec3 rest = lk_tangent_encode(frame, turned);
    return lk_dot(rest, rest) > 0.5f ? lk_unit((lk_vec3){rest.x, rest.y, lk_max(rest.z, 0.1f)})
                                     : (lk_vec3){0, 0, 1};
}

static lk_status convert_band(const lk_texture *out, const conversion *c, const lk_uv_chart *chart, int tile,
                              int band, lk_error *err) {
    const int size = chart->size, rows = lk_uv_band_rows(chart), top = band * rows;
    lk_uv_texel *texels = NULL;
    lk_image values = {0}, heights = {0};
    lk_status status;
    LK_TRY(LK_ALLOCATE(texels, size * rows, err));
    LK_TRY(lk_image_create(&values, size, rows, out->channels, err));
    if (c->normals) LK_TRY(lk_image_create(&heights, size + 2, rows + 2, 1, err));
    if (c->normals) lk_texture_fetch_round(&heights, c->displacement_mm, tile, top, 1);
    lk_uv_draw(texels, chart, band);
    lk_texture_fetch(&values, c->normals ? c->normals : c->displacement_mm, tile, 0, top);
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < size; x++) {
            const size_t i = lk_image_index(&values, x, y);
            const lk_uv_texel at = texels[i];
            if (at.triangle == LK_NO_TRIANGLE) continue;
            if (c->normals)
                lk_image_set3(&values, i,
                              normal_beyond(c, at, lk_image_get3(&values, i),
                                            lk_image_row(&heights, 0, y + 1) + x + 1, heights.width));
            else
                values.pixels[i] -= lk_limit_height_mm(&c->limit[at.triangle], at.u, at.v);
        }
    status = lk_texture_store(out, tile, 0, top, &values, err);
done:
    free(texels);
    lk_image_free(&values);
    lk_image_free(&heights);
    return status;
}

static lk_status convert(lk_texture *out, conversion c, const lk_job *job, lk_error *err) {
    const lk_texture *source = c.normals ? c.normals : c.displacement_mm;
    lk_status status;
    LK_TRY(lk_texture_create(out, source->size, source->channels, source->tiles, source->tile_count, err));
    LK_TRY(lk_tangent_space_create(&c.space, &c.head->polygons, c.positions_mm, err));
    if (!c.normals)
        LK_TRY(lk_limit_heights_create(&c.limit, &c.head->polygons, c.positions_mm, c.space.normals, err));
    for (int tile = 0; !status && tile < out->tile_count; tile++) {
        lk_uv_chart chart;
        LK_TRY(lk_job_check(job, err));
        LK_TRY(lk_baked_chart(&chart, c.head, out->tiles[tile], out->size, err));
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(job))
        for (int band = 0; band < chart.band_count; band++) {
            lk_error own;
            lk_keep_failure(&status, err, convert_band(out, &c, &chart, tile, band, &own), &own);
        }
        lk_uv_chart_free(&chart);
    }
done:
    lk_tangent_space_free(&c.space);
    free(c.limit);
    if (status) lk_texture_free(out);
    return status;
}

lk_status lk_displacement_from_limit(lk_texture *out, const lk_template *head, const lk_vec3 *positions_mm,
                                     const lk_texture *displacement_mm, const lk_job *job, lk_error *err) {
    assert(displacement_mm->channels == 1);
    return convert(out, (conversion){head, positions_mm, .displacement_mm = displacement_mm}, job, err);
}

lk_status lk_normals_from_displaced(lk_texture *out, const lk_template *head, const lk_vec3 *positions_mm,
                                    const lk_texture *normals, const lk_texture *displacement_mm,
                                    const lk_job *job, lk_error *err) {
    assert(normals->channels == 3 && displacement_mm->channels == 1 &&
           normals->size == displacement_mm->size);
    return convert(out, (conversion){head, positions_mm, displacement_mm, .normals = normals}, job, err);
}
