#include "core/geometry/uv.h"

#include "core/memory.h"

// So that rounding leaves no texel between two triangles. In texels.
#define SLACK 2e-3f

int lk_uv_triangle_tile(const lk_polygons *polygons, size_t triangle) {
    const lk_vec2 a = lk_polygons_uv(polygons, triangle, 0), b = lk_polygons_uv(polygons, triangle, 1),
                  c = lk_polygons_uv(polygons, triangle, 2);
    return lk_uv_tile((lk_vec2){(a.x + b.x + c.x) / 3, (a.y + b.y + c.y) / 3});
}

void lk_uv_steps(lk_vec2 *across, lk_vec2 *down, const lk_polygons *polygons, size_t triangle, int size) {
    const lk_vec2 a = lk_polygons_uv(polygons, triangle, 0), b = lk_polygons_uv(polygons, triangle, 1),
                  c = lk_polygons_uv(polygons, triangle, 2);
    const float area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    const float scale = fabsf(area) > 1e-14f ? 1 / (area * (float)size) : 0;
    *across = (lk_vec2){(c.y - a.y) * scale, (a.y - b.y) * scale};
    *down = (lk_vec2){(c.x - a.x) * scale, (a.x - b.x) * scale};
}

typedef struct {
    uint64_t ends; // its two UVs, the lower first
    uint32_t corner;
} uv_edge;

static int by_ends(const void *a, const void *b) {
    const uint64_t first = ((const uv_edge *)a)->ends, second = ((const uv_edge *)b)->ends;
    return (first > second) - (first < second);
}

static lk_status find_rims(const lk_uv_chart *chart, const uint32_t *triangles, size_t count, lk_error *err) {
    const lk_polygons *polygons = chart->polygons;
    uv_edge *edges;
    const lk_status status = LK_ALLOCATE(edges, 3 * count, err);
    if (status) return status;
    for (size_t i = 0; i < 3 * count; i++) {
        const uint32_t first = 3 * triangles[i / 3];
        const uint64_t a = polygons->corners[polygons->triangle_corners[first + i % 3]].uv;
        const uint64_t b = polygons->corners[polygons->triangle_corners[first + (i + 1) % 3]].uv;
        edges[i] = (uv_edge){a < b ? a << 32 | b : b << 32 | a, first + (uint32_t)(i % 3)};
    }
    qsort(edges, 3 * count, sizeof *edges, by_ends);
    for (size_t i = 0; i < 3 * count; i++)
        if (!(i && edges[i - 1].ends == edges[i].ends) &&
            !(i + 1 < 3 * count && edges[i + 1].ends == edges[i].ends))
            chart->rims[edges[i].corner / 3] |= (uint8_t)(1 << edges[i].corner % 3);
    free(edges);
    return LK_OK;
}

typedef struct {
    uint32_t triangle;
    lk_vec2 at[3], across, down;
} placed;

static placed place(const lk_uv_chart *chart, uint32_t triangle) {
    placed p = {.triangle = triangle};
    for (int k = 0; k < 3; k++)
        p.at[k] =
            lk_uv_texel_position(lk_polygons_uv(chart->polygons, triangle, k), chart->number, chart->size);
    lk_uv_steps(&p.across, &p.down, chart->polygons, triangle, chart->size);
    return p;
}

// The whole numbers from `low` to `high` that also lie from `first` to `last`.
typedef struct {
    int first, last;
} span;

static span span_within(float low, float high, int first, int last) {
    return (span){(int)ceilf(lk_clamp(low, (float)first, (float)last + 1)),
                  (int)floorf(lk_clamp(high, (float)first - 1, (float)last))};
}

static span rows_of(const placed *p, float margin, int first, int last) {
    return span_within(lk_min(p->at[0].y, lk_min(p->at[1].y, p->at[2].y)) - margin,
                       lk_max(p->at[0].y, lk_max(p->at[1].y, p->at[2].y)) + margin, first, last);
}

static span bands_of(const lk_uv_chart *chart, uint32_t triangle) {
    const placed p = place(chart, triangle);
    const span rows = rows_of(&p, SLACK + (chart->rims[triangle] ? chart->margin : 0), 0, chart->size - 1);
    return rows.first > rows.last ? rows : (span){rows.first / LK_UV_BAND_ROWS, rows.last / LK_UV_BAND_ROWS};
}

static lk_status sort_into_bands(lk_uv_chart *chart, const uint32_t *triangles, size_t count, lk_error *err) {
    lk_status status;
    LK_TRY(LK_ALLOCATE(chart->starts, chart->band_count + 2, err));
    for (size_t i = 0; i < count; i++)
        for (span bands = bands_of(chart, triangles[i]); bands.first <= bands.last; bands.first++)
            chart->starts[bands.first + 2]++;
    for (int band = 2; band < chart->band_count + 2; band++) chart->starts[band] += chart->starts[band - 1];
    LK_TRY(LK_ALLOCATE(chart->triangles, chart->starts[chart->band_count + 1], err));
    for (size_t i = 0; i < count; i++)
        for (span bands = bands_of(chart, triangles[i]); bands.first <= bands.last; bands.first++)
            chart->triangles[chart->starts[bands.first + 1]++] = triangles[i];
done:
    return status;
}

lk_status lk_uv_chart_create(lk_uv_chart *out, const lk_polygons *polygons, const bool *chosen, int number,
                             int size, float margin, lk_error *err) {
    *out = (lk_uv_chart){polygons, number, size, (size + LK_UV_BAND_ROWS - 1) / LK_UV_BAND_ROWS,
                         .margin = margin};
    uint32_t *triangles = NULL;
    size_t count = 0;
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->rims, polygons->mesh.triangle_count, err));
    LK_TRY(LK_ALLOCATE(triangles, polygons->mesh.triangle_count, err));
    for (uint32_t t = 0; t < polygons->mesh.triangle_count; t++) {
        if ((chosen && !chosen[t]) || lk_uv_triangle_tile(polygons, t) != number) continue;
        const placed p = place(out, t);
        if (p.across.x || p.across.y) triangles[count++] = t;
    }
    LK_TRY(find_rims(out, triangles, count, err));
    LK_TRY(sort_into_bands(out, triangles, count, err));
done:
    free(triangles);
    if (status) lk_uv_chart_free(out);
    return status;
}

void lk_uv_chart_free(lk_uv_chart *chart) {
    free(chart->rims);
    free(chart->starts);
    free(chart->triangles);
    *chart = (lk_uv_chart){0};
}

LK_INLINE lk_uv_texel texel_of(const placed *p, int x, int y, float outside) {
    const float dx = (float)x - p->at[0].x, dy = (float)y - p->at[0].y;
    return (lk_uv_texel){p->triangle, dx * p->across.x + dy * p->down.x, dx * p->across.y + dy * p->down.y,
                         outside};
}

// The columns in which the triangle comes within `reach` of row `y`, along each axis.
static span columns_of(const placed *p, int y, float reach, int size) {
    float low = FLT_MAX, high = -FLT_MAX;
    for (int k = 0; k < 3; k++) {
        const lk_vec2 a = p->at[k], b = p->at[(k + 1) % 3];
        const float above = (float)y - reach - a.y, below = (float)y + reach - a.y, rise = b.y - a.y;
        if (above > lk_max(rise, 0) || below < lk_min(rise, 0)) continue;
        const float from = rise ? lk_mix(a.x, b.x, lk_clamp(above / rise, 0, 1)) : a.x;
        const float to = rise ? lk_mix(a.x, b.x, lk_clamp(below / rise, 0, 1)) : b.x;
        low = lk_min(low, lk_min(from, to)), high = lk_max(high, lk_max(from, to));
    }
    return span_within(low - reach, high + reach, 0, size - 1);
}

static float distance_to_edge(lk_vec2 a, lk_vec2 b, int x, int y) {
    const lk_vec2 edge = {b.x - a.x, b.y - a.y}, to = {(float)x - a.x, (float)y - a.y};
    const float along = lk_clamp((to.x * edge.x + to.y * edge.y) / (edge.x * edge.x + edge.y * edge.y), 0, 1);
    return sqrtf(lk_square(to.x - along * edge.x) + lk_square(to.y - along * edge.y));
}

// What is interpolated over a small triangle means nothing far beyond it.
static lk_uv_texel kept_near(lk_uv_texel texel) {
    const float third = 1 / 3.0f, least = lk_min(lk_min(texel.u, texel.v), 1 - texel.u - texel.v);
    const float share = least < -0.5f ? (third + 0.5f) / (third - least) : 1;
    return (lk_uv_texel){texel.triangle, lk_mix(third, texel.u, share), lk_mix(third, texel.v, share),
                         texel.outside};
}

static void draw_margin(lk_uv_texel *row, const lk_uv_chart *chart, const placed *p, int y) {
    const span columns = columns_of(p, y, chart->margin, chart->size);
    for (int x = columns.first; x <= columns.last; x++)
        for (int k = 0; k < 3 && row[x].outside > 0; k++) {
            if (!(chart->rims[p->triangle] >> k & 1)) continue;
            const float distance = lk_max(distance_to_edge(p->at[k], p->at[(k + 1) % 3], x, y), SLACK);
            if (distance < row[x].outside) row[x] = kept_near(texel_of(p, x, y, distance));
        }
}

void lk_uv_draw(lk_uv_texel *out, const lk_uv_chart *chart, int band) {
    const int top = band * LK_UV_BAND_ROWS, bottom = top + lk_uv_band_rows(chart) - 1;
    for (int i = 0; i < lk_uv_band_rows(chart) * chart->size; i++)
        out[i] = (lk_uv_texel){LK_NO_TRIANGLE, 0, 0, chart->margin + SLACK};
    for (uint32_t i = chart->starts[band]; i < chart->starts[band + 1]; i++) {
        const placed p = place(chart, chart->triangles[i]);
        const bool margin = chart->margin > 0 && chart->rims[p.triangle];
        const span rows = rows_of(&p, margin ? chart->margin + SLACK : SLACK, top, bottom);
        for (int y = rows.first; y <= rows.last; y++) {
            lk_uv_texel *row = out + (ptrdiff_t)(y - top) * chart->size;
            const span columns = columns_of(&p, y, SLACK, chart->size);
            for (int x = columns.first; x <= columns.last; x++)
                if (row[x].outside > 0) row[x] = texel_of(&p, x, y, 0);
            if (margin) draw_margin(row, chart, &p, y);
        }
    }
}
