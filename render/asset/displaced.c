#include "render/asset/displaced.h"

#include "core/geometry/limit.h"
#include "core/geometry/tangents.h"
#include "core/memory.h"

#include <assert.h>

_Static_assert((int)LK_UV_BAND_ROWS == (int)LK_TEXTURE_BLOCK, "a band is stored as a row of blocks");

enum { RUN = 16 };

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

// What the texels of one triangle share. Its corners are from the first, to keep their digits.
typedef struct {
    lk_vec3 sides_mm[2], normals[3];
    lk_tangent tangents[3];
    lk_vec2 across, down;
} facet;

static facet facet_of(const conversion *c, uint32_t triangle) {
    const uint32_t *k = c->head->polygons.mesh.triangles[triangle].corner;
    const lk_vec3 *p = c->positions_mm, *n = c->space.normals;
    const lk_tangent *t = c->space.tangents + (size_t)3 * triangle;
    facet f = {.sides_mm = {lk_sub(p[k[1]], p[k[0]]), lk_sub(p[k[2]], p[k[0]])},
               .normals = {n[k[0]], n[k[1]], n[k[2]]},
               .tangents = {t[0], t[1], t[2]}};
    lk_uv_steps(&f.across, &f.down, &c->head->polygons, triangle, c->normals->size);
    return f;
}

LK_INLINE lk_vec3 displaced_point(const facet *f, float u, float v, float height_mm) {
    return lk_add_scaled(lk_within((lk_vec3){0, 0, 0}, f->sides_mm[0], f->sides_mm[1], u, v),
                         lk_unit(lk_within(f->normals[0], f->normals[1], f->normals[2], u, v)), height_mm);
}

LK_INLINE lk_vec3 span_mm(const facet *f, float u, float v, lk_vec2 step, float after_mm, float before_mm) {
    return lk_sub(displaced_point(f, u + step.x, v + step.y, after_mm),
                  displaced_point(f, u - step.x, v - step.y, before_mm));
}

// `heights` is the texel's place among rows of `width`, in which all four neighbours may be read.
LK_INLINE lk_vec3 normal_beyond(const facet *f, float u, float v, lk_vec3 value, const float *heights,
                                ptrdiff_t width) {
    const lk_tangent_frame frame =
        lk_tangent_frame_within(f->tangents, f->normals[0], f->normals[1], f->normals[2], u, v);
    const lk_vec3 smooth = lk_unit(frame.normal), measured = lk_tangent_decode(frame, value);
    const lk_vec3 either = lk_unit(lk_cross(span_mm(f, u, v, f->across, heights[1], heights[-1]),
                                            span_mm(f, u, v, f->down, heights[width], heights[-width]))),
                  own = lk_scale(either, lk_dot(either, smooth) < 0 ? -1 : 1);
    // The least turn that takes the displaced normal to the smooth one, as two reflections.
    const lk_vec3 turned = lk_reflect(lk_reflect(measured, own), lk_unit(lk_add(own, smooth)));
    const lk_vec3 rest = lk_tangent_encode(frame, turned);
    const float sound = lk_dot(rest, rest) > 0.5f ? 1 : 0;
    return lk_unit((lk_vec3){sound * rest.x, sound * rest.y, lk_max(rest.z, 0.1f)});
}

// Texels side by side in one triangle. A whole vector is worked out even for a few, so `heights` may be read
// that far.
LK_KERNEL static void displaced_normal_run(float *values, size_t plane, facet f, const lk_uv_texel *texels,
                                           int count, const float *heights, ptrdiff_t width) {
    float u[RUN] = {0}, v[RUN] = {0}, x[RUN] = {0}, y[RUN] = {0}, z[RUN] = {0};
    for (int i = 0; i < count; i++)
        u[i] = texels[i].u, v[i] = texels[i].v, x[i] = values[i], y[i] = values[plane + (size_t)i],
        z[i] = values[2 * plane + (size_t)i];
    for (ptrdiff_t i = 0; i < RUN; i++) {
        const lk_vec3 normal = normal_beyond(&f, u[i], v[i], (lk_vec3){x[i], y[i], z[i]}, heights + i, width);
        x[i] = normal.x, y[i] = normal.y, z[i] = normal.z;
    }
    for (int i = 0; i < count; i++)
        values[i] = x[i], values[plane + (size_t)i] = y[i], values[2 * plane + (size_t)i] = z[i];
}

static void convert_row(const lk_image *values, const conversion *c, const lk_uv_texel *texels,
                        const lk_image *heights, int y) {
    float *row = lk_image_row(values, 0, y);
    for (int x = 0, count = 1; x < values->width; x += count, count = 1) {
        const lk_uv_texel at = texels[x];
        if (at.triangle == LK_NO_TRIANGLE) continue;
        if (!c->normals) {
            row[x] -= lk_limit_height_mm(&c->limit[at.triangle], at.u, at.v);
            continue;
        }
        while (count < RUN && x + count < values->width && texels[x + count].triangle == at.triangle) count++;
        displaced_normal_run(row + x, lk_image_area(values), facet_of(c, at.triangle), texels + x, count,
                             lk_image_row(heights, 0, y + 1) + x + 1, heights->width);
    }
}

static lk_status convert_band(const lk_texture *out, const conversion *c, const lk_uv_chart *chart, int tile,
                              int band, lk_error *err) {
    const int size = chart->size, rows = lk_uv_band_rows(chart), top = band * rows;
    lk_uv_texel *texels = NULL;
    lk_image values = {0}, heights = {0};
    lk_status status;
    LK_TRY(LK_ALLOCATE(texels, size * rows, err));
    LK_TRY(lk_image_create(&values, size, rows, out->channels, err));
    if (c->normals) LK_TRY(lk_image_create(&heights, size + 2 + RUN, rows + 2, 1, err));
    if (c->normals) lk_texture_fetch_round(&heights, c->displacement_mm, tile, top, 1);
    lk_uv_draw(texels, chart, band);
    lk_texture_fetch(&values, c->normals ? c->normals : c->displacement_mm, tile, 0, top);
    for (int y = 0; y < rows; y++)
        convert_row(&values, c, texels + lk_image_index(&values, 0, y), &heights, y);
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
