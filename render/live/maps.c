#include "render/live/maps.h"

#include "core/image/raster.h"
#include "core/memory.h"
#include "render/live/codes.h"

#include <limits.h>
#include <string.h>

// What a view sees is another part if it is farther from the decimated surface than a margin's width and this
// share of its depth.
#define DECIMATION_ERROR 0.001f

typedef struct {
    const lk_atlas *atlas;
    const lk_decimated *surface;
    const lk_asset *asset;
    const lk_job *job;
    const lk_live_maps *maps; // what is filled: these,
    lk_texel_spot *spots;     // or else these
    lk_vec3 *normals;         // of the full mesh
    lk_vec3 *full_seen;       // each of its vertices in the scaled view, with its depth
    lk_vec3 *atlas_seen;      // each of the atlas's vertices in the atlas, with its depth in its chart's view
    uint32_t *owners;         // for each texel, the atlas's triangle that covers it or is close by
    lk_raster full;           // the full mesh in the scaled view
    float texel_per_depth;    // a texel's width at unit depth
} baker;

LK_INLINE void gather(lk_vec3 corners[3], const lk_vec3 *points, lk_triangle triangle) {
    for (int k = 0; k < 3; k++) corners[k] = points[triangle.corner[k]];
}

// Carries each owner up to the margin's width along a line of texels, both ways.
static void spread(uint32_t *owners, size_t stride, int count) {
    for (int at = 0, gap = 0; at <= count; at++) {
        if (at < count && owners[(size_t)at * stride] == LK_NO_TRIANGLE) continue;
        for (int i = gap; i < at; i++) {
            const int behind = gap ? i - gap + 1 : INT_MAX, ahead = at < count ? at - i : INT_MAX;
            if (lk_min_int(behind, ahead) <= LK_CHART_MARGIN)
                owners[(size_t)i * stride] = owners[(size_t)(behind < ahead ? gap - 1 : at) * stride];
        }
        gap = at + 1;
    }
}

static lk_status find_owners(const baker *b, int index, lk_error *err) {
    const lk_atlas *atlas = b->atlas;
    const lk_chart *chart = &atlas->charts[index];
    const lk_rect rect = {chart->left, chart->top, chart->seen.width, chart->seen.height};
    const size_t stride = (size_t)atlas->width;
    uint32_t *owners = b->owners + (size_t)rect.y * stride + (size_t)rect.x;
    lk_raster raster = {.rect = rect};
    if (LK_ALLOCATE(raster.cells, (size_t)rect.width * (size_t)rect.height, err)) return LK_NO_MEMORY;
#pragma omp parallel num_threads(lk_job_threads(b->job)) if (rect.height > 256)
    {
#pragma omp for
        for (size_t t = atlas->firsts[index]; t < atlas->firsts[index + 1]; t++) {
            lk_vec3 corners[3];
            gather(corners, b->atlas_seen, atlas->triangles[t]);
            lk_raster_draw(&raster, corners, (uint32_t)t);
        }
#pragma omp for
        for (int y = 0; y < rect.height; y++)
            for (int x = 0; x < rect.width; x++)
                owners[(size_t)y * stride + (size_t)x] = lk_raster_triangle(&raster, rect.x + x, rect.y + y);
#pragma omp single // a sliver may cover no texel's centre
        for (size_t t = atlas->firsts[index]; t < atlas->firsts[index + 1]; t++) {
            const lk_vec3 corner = b->atlas_seen[atlas->triangles[t].corner[0]];
            uint32_t *owner = &b->owners[(size_t)lrintf(corner.y) * stride + (size_t)lrintf(corner.x)];
            if (*owner == LK_NO_TRIANGLE) *owner = (uint32_t)t;
        }
#pragma omp for
        for (int y = 0; y < rect.height; y++) spread(owners + (size_t)y * stride, 1, rect.width);
#pragma omp for
        for (int x = 0; x < rect.width; x++) spread(owners + x, stride, rect.height);
    }
    free(raster.cells);
    return LK_OK;
}

static lk_status draw_full_mesh(baker *b, const lk_camera *camera, lk_rect rect, lk_error *err) {
    const lk_mesh *mesh = &b->asset->mesh;
    const lk_lens lens = lk_camera_lens(camera);
    const float scale = b->atlas->scale;
    b->texel_per_depth = 1 / (lens.fx * scale);
    free(b->full.cells);
    b->full.rect = rect;
    if (LK_ALLOCATE(b->full.cells, (size_t)rect.width * (size_t)rect.height, err)) return LK_NO_MEMORY;
#pragma omp parallel num_threads(lk_job_threads(b->job))
    {
#pragma omp for
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            const lk_vec3 at = lk_atlas_project(&lens, camera, mesh->positions_mm[i]);
            b->full_seen[i] = (lk_vec3){at.x * scale, at.y * scale, at.z};
        }
#pragma omp for
        for (size_t t = 0; t < mesh->triangle_count; t++) {
            lk_vec3 corners[3];
            gather(corners, b->full_seen, mesh->triangles[t]);
            lk_raster_draw(&b->full, corners, (uint32_t)t);
        }
    }
    return LK_OK;
}

// A point of the full mesh, or of a triangle between any three of its vertices.
typedef struct {
    lk_triangle triangle;
    lk_vec3 shares;
    float depth_mm;
} spot;

LK_INLINE spot spot_in(const lk_vec3 *points, lk_triangle triangle, int x, int y) {
    lk_vec3 corners[3];
    gather(corners, points, triangle);
    lk_vec3 shares = lk_raster_shares(corners, (float)x, (float)y);
    shares = (lk_vec3){lk_max(shares.x, 0), lk_max(shares.y, 0), lk_max(shares.z, 0)};
    shares = lk_scale(shares, 1 / (shares.x + shares.y + shares.z));
    return (spot){triangle, shares, lk_dot(shares, (lk_vec3){corners[0].z, corners[1].z, corners[2].z})};
}

// What the view sees at a texel. Where that is something in front, or nothing, the decimated triangle's own
// corners stand in.
LK_INLINE spot find_spot(const baker *b, const lk_chart *chart, uint32_t owner, int x, int y) {
    spot coarse = spot_in(b->atlas_seen, b->atlas->triangles[owner], x, y);
    x += chart->seen.x - chart->left, y += chart->seen.y - chart->top;
    const uint32_t seen = lk_raster_triangle(&b->full, x, y);
    if (seen != LK_NO_TRIANGLE) {
        const spot fine = spot_in(b->full_seen, b->asset->mesh.triangles[seen], x, y);
        const float slack = LK_CHART_MARGIN * b->texel_per_depth + DECIMATION_ERROR;
        if (fabsf(fine.depth_mm - coarse.depth_mm) < slack * coarse.depth_mm) return fine;
    }
    for (int k = 0; k < 3; k++)
        coarse.triangle.corner[k] = b->surface->sources[b->atlas->vertices[coarse.triangle.corner[k]].vertex];
    return coarse;
}

LK_INLINE void encode(float fine[LK_FINE_LAYERS], float soft[LK_SOFT_LAYERS], const baker *b, spot at) {
    const uint32_t *corner = at.triangle.corner;
    const int16_t *first = b->asset->skin[corner[0]].values, *second = b->asset->skin[corner[1]].values,
                  *third = b->asset->skin[corner[2]].values;
    const lk_vec3 shares = lk_scale(at.shares, 1.0f / LK_SKIN_ONE);
    float skin[LK_SKIN_VALUES];
    for (int i = 0; i < LK_SKIN_VALUES; i++)
        skin[i] = lk_dot(shares, (lk_vec3){first[i], second[i], third[i]});
    const float *albedo = &skin[LK_SKIN_ALBEDO];
    lk_skin_texel texel = {
        {albedo[0], albedo[1], albedo[2]}, skin[LK_SKIN_SPECULAR], .roughness = skin[LK_SKIN_ROUGHNESS]};
    lk_vec3 around[3];
    for (int n = 0; n < 4; n++) {
        const float *normal = &skin[LK_SKIN_NORMALS + 3 * n];
        texel.normals[n] = lk_unit((lk_vec3){normal[0], normal[1], normal[2]});
    }
    gather(around, b->normals, at.triangle);
    texel.own = lk_unit(lk_add_scaled(lk_add_scaled(lk_scale(around[0], at.shares.x), around[1], at.shares.y),
                                      around[2], at.shares.z));
    lk_code_skin(fine, soft, b->maps, &texel);
}

// One row of the soft layers, and the fine ones' that it spans.
LK_KERNEL static void bake_chart_row(const baker *b, const lk_chart *chart, int top, int bin) {
    for (int left = chart->left; left < chart->left + chart->seen.width; left += bin) {
        float fine[LK_FINE_LAYERS], soft[LK_SOFT_LAYERS], sums[LK_SOFT_LAYERS] = {0}, count = 0;
        for (int y = top; y < top + bin; y++)
            for (int x = left; x < left + bin; x++) {
                const uint32_t owner = b->owners[(size_t)y * (size_t)b->atlas->width + (size_t)x];
                if (owner == LK_NO_TRIANGLE) continue;
                encode(fine, soft, b, find_spot(b, chart, owner, x, y));
                lk_layers_store(&b->maps->fine, x, y, fine, 1);
                for (int layer = 0; layer < LK_SOFT_LAYERS; layer++) sums[layer] += soft[layer];
                count++;
            }
        if (count > 0) lk_layers_store(&b->maps->soft, left / bin, top / bin, sums, 1 / count);
    }
}

static void locate_chart_row(const baker *b, const lk_chart *chart, int y) {
    for (int x = chart->left; x < chart->left + chart->seen.width; x++) {
        const size_t at = (size_t)y * (size_t)b->atlas->width + (size_t)x;
        if (b->owners[at] == LK_NO_TRIANGLE) continue;
        const spot found = find_spot(b, chart, b->owners[at], x, y);
        b->spots[at] = (lk_texel_spot){b->owners[at], found.triangle, {found.shares.y, found.shares.z}};
    }
}

// What the view's charts span of it. The width is 0 if it has none.
static lk_rect span_of_view(const lk_atlas *atlas, int view) {
    int left = INT_MAX, top = INT_MAX, right = INT_MIN, bottom = INT_MIN;
    for (const lk_chart *chart = atlas->charts; chart < atlas->charts + atlas->chart_count; chart++) {
        if (chart->view != view) continue;
        left = lk_min_int(left, chart->seen.x), right = lk_max_int(right, chart->seen.x + chart->seen.width);
        top = lk_min_int(top, chart->seen.y), bottom = lk_max_int(bottom, chart->seen.y + chart->seen.height);
    }
    return left < right ? (lk_rect){left, top, right - left, bottom - top} : (lk_rect){0};
}

static lk_status bake_view(baker *b, const lk_scan *scan, int view, lk_error *err) {
    const lk_rect span = span_of_view(b->atlas, view);
    if (!span.width) return LK_OK;
    const int bin = b->maps ? b->maps->fine.width / b->maps->soft.width : 1;
    lk_status status;
    LK_TRY(lk_job_check(b->job, err));
    LK_TRY(draw_full_mesh(b, &scan->views[view].camera, span, err));
    for (int c = 0; c < b->atlas->chart_count; c++) {
        const lk_chart *chart = &b->atlas->charts[c];
        if (chart->view != view) continue;
        LK_TRY(find_owners(b, c, err));
#pragma omp parallel for schedule(dynamic, 8)                                                                \
    num_threads(lk_job_threads(b->job)) if (chart->seen.height > 256)
        for (int y = chart->top; y < chart->top + chart->seen.height; y += bin) {
            if (b->maps)
                bake_chart_row(b, chart, y, bin);
            else
                locate_chart_row(b, chart, y);
        }
    }
done:
    return status;
}

lk_status lk_layers_create(lk_layers *out, int width, int height, int bin, int count, lk_error *err) {
    *out = (lk_layers){width / bin, height / bin, count, LK_MAP_REDUCTIONS - (bin > 1), NULL};
    if (!count) return LK_OK;
    const size_t bytes = (size_t)out->width * (size_t)out->height * (size_t)count;
    if (LK_ALLOCATE(out->codes, bytes, err)) return LK_NO_MEMORY;
    memset(out->codes, LK_CODE_OF_ZERO, bytes);
    return LK_OK;
}

// Skin stays within 1 and 0.1, but a scan from lights of unknown strength need not.
static void find_ranges(lk_live_maps *maps, const lk_asset *asset) {
    int albedo = LK_SKIN_ONE, specular = LK_SKIN_ONE / 10;
    for (size_t i = 0; i < asset->mesh.vertex_count; i++) {
        const int16_t *values = asset->skin[i].values;
        for (int c = 0; c < 3; c++) albedo = lk_max_int(albedo, values[LK_SKIN_ALBEDO + c]);
        specular = lk_max_int(specular, values[LK_SKIN_SPECULAR]);
    }
    maps->most_albedo = (float)albedo / LK_SKIN_ONE, maps->most_specular = (float)specular / LK_SKIN_ONE;
}

static void place_atlas_vertices(const baker *b, const lk_scan *scan) {
    for (size_t i = 0; i < b->atlas->vertex_count; i++) {
        const lk_chart_vertex *vertex = &b->atlas->vertices[i];
        const lk_lens lens = lk_camera_lens(&scan->views[b->atlas->charts[vertex->chart].view].camera);
        const lk_vec2 texel = lk_atlas_texel(b->atlas, vertex);
        const float depth_mm = lk_lens_project(&lens, b->surface->mesh.positions_mm[vertex->vertex]).z;
        b->atlas_seen[i] = (lk_vec3){texel.x, texel.y, depth_mm};
    }
}

static lk_status bake_views(baker *b, const lk_scan *scan, lk_error *err) {
    lk_status status;
    LK_TRY(LK_ALLOCATE(b->owners, (size_t)b->atlas->width * (size_t)b->atlas->height, err));
    LK_TRY(LK_ALLOCATE(b->atlas_seen, b->atlas->vertex_count, err));
    LK_TRY(LK_ALLOCATE(b->full_seen, b->asset->mesh.vertex_count, err));
    place_atlas_vertices(b, scan);
    for (int view = 0; view < scan->view_count; view++) LK_TRY(bake_view(b, scan, view, err));
done:
    free(b->owners), free(b->atlas_seen), free(b->full_seen), free(b->full.cells);
    return status;
}

lk_status lk_maps_bake(lk_live_maps *out, const lk_atlas *atlas, const lk_decimated *surface,
                       const lk_asset *asset, const lk_scan *scan, const lk_job *job, lk_error *err) {
    baker b = {.atlas = atlas, .surface = surface, .asset = asset, .job = job, .maps = out};
    const int width = atlas->width, height = atlas->height;
    lk_status status;
    *out = (lk_live_maps){0};
    find_ranges(out, asset);
    LK_TRY(lk_layers_create(&out->fine, width, height, 1, LK_FINE_LAYERS, err));
    LK_TRY(lk_layers_create(&out->soft, width, height, lk_soft_bin(width, height), LK_SOFT_LAYERS, err));
    LK_TRY(LK_ALLOCATE(b.normals, asset->mesh.vertex_count, err));
    lk_mesh_normals(b.normals, &asset->mesh);
    status = bake_views(&b, scan, err);
done:
    free(b.normals);
    return status;
}

lk_status lk_maps_locate(lk_texel_spot *spots, const lk_atlas *atlas, const lk_decimated *surface,
                         const lk_asset *asset, const lk_scan *scan, const lk_job *job, lk_error *err) {
    for (size_t i = 0; i < (size_t)atlas->width * (size_t)atlas->height; i++) spots[i].owner = LK_NO_TRIANGLE;
    return bake_views(
        &(baker){.atlas = atlas, .surface = surface, .asset = asset, .job = job, .spots = spots}, scan, err);
}
