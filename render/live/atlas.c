#include "render/live/atlas.h"

#include "core/memory.h"
#include "core/solve/sets.h"
#include "render/live/choose.h"

#include <stb/stb_rect_pack.h>
#include <string.h>

enum { CELL = 16 }; // charts are packed in squares of this many texels, which suits JPEG at half size too
#define NONE UINT32_MAX

// Gives each connected region of the triangles that have `label` the next number, from chart_count on.
static void find_regions(lk_atlas *atlas, int *regions, const lk_mesh *mesh, const uint8_t *labels, int label,
                         uint32_t *parents, uint32_t *numbers) {
    for (uint32_t i = 0; i < mesh->vertex_count; i++) parents[i] = i, numbers[i] = NONE;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        for (int k = 1; labels[t] == label && k < 3; k++) {
            const uint32_t *corner = mesh->triangles[t].corner;
            const uint32_t joined = lk_set_root(parents, corner[k]);
            parents[joined] = lk_set_root(parents, corner[0]);
        }
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        if (labels[t] != label) continue;
        uint32_t *number = &numbers[lk_set_root(parents, mesh->triangles[t].corner[0])];
        if (*number == NONE) {
            atlas->charts[atlas->chart_count] = (lk_chart){.view = label % LK_MAX_CAMERAS};
            *number = (uint32_t)atlas->chart_count++;
        }
        regions[t] = (int)*number;
    }
}

// A counting sort, which keeps the order that suits the vertex cache.
static void sort_triangles(const lk_atlas *atlas, const lk_mesh *mesh, const int *regions) {
    for (size_t t = 0; t < mesh->triangle_count; t++) atlas->firsts[regions[t]]++;
    for (int c = 0; c < atlas->chart_count; c++) atlas->firsts[c + 1] += atlas->firsts[c];
    for (size_t t = mesh->triangle_count; t--;)
        atlas->triangles[--atlas->firsts[regions[t]]] = mesh->triangles[t];
}

// Gives the chart vertices of its own. `latest` holds the last that was made of each of the mesh's.
static void cut_out(lk_atlas *atlas, int index, const lk_mesh *mesh, const lk_scan *scan, uint32_t *latest) {
    lk_chart *chart = &atlas->charts[index];
    const lk_camera *camera = &scan->views[chart->view].camera;
    const lk_lens lens = lk_camera_lens(camera);
    chart->low_px = (lk_vec2){FLT_MAX, FLT_MAX}, chart->high_px = (lk_vec2){-FLT_MAX, -FLT_MAX};
    for (size_t i = 3 * atlas->firsts[index]; i < 3 * atlas->firsts[index + 1]; i++) {
        uint32_t *corner = &atlas->triangles[i / 3].corner[i % 3];
        if (latest[*corner] == NONE || atlas->vertices[latest[*corner]].chart != index) {
            const lk_vec3 at = lk_atlas_project(&lens, camera, mesh->positions_mm[*corner]);
            chart->low_px = (lk_vec2){lk_min(chart->low_px.x, at.x), lk_min(chart->low_px.y, at.y)};
            chart->high_px = (lk_vec2){lk_max(chart->high_px.x, at.x), lk_max(chart->high_px.y, at.y)};
            atlas->vertices[atlas->vertex_count] = (lk_chart_vertex){*corner, index, {at.x, at.y}};
            latest[*corner] = (uint32_t)atlas->vertex_count++;
        }
        *corner = latest[*corner];
    }
}

static lk_status cut(lk_atlas *atlas, const lk_mesh *mesh, const uint8_t *labels, const lk_scan *scan,
                     lk_error *err) {
    uint32_t *parents = NULL, *numbers = NULL;
    int *regions;
    lk_status status;
    LK_TRY(LK_ALLOCATE(regions, mesh->triangle_count, err));
    LK_TRY(LK_ALLOCATE(parents, mesh->vertex_count, err));
    LK_TRY(LK_ALLOCATE(numbers, mesh->vertex_count, err));
    LK_TRY(LK_ALLOCATE(atlas->charts, mesh->triangle_count, err));
    LK_TRY(LK_ALLOCATE(atlas->firsts, mesh->triangle_count + 1, err));
    LK_TRY(LK_ALLOCATE(atlas->triangles, mesh->triangle_count, err));
    LK_TRY(LK_ALLOCATE(atlas->vertices, 3 * mesh->triangle_count, err));
    atlas->triangle_count = mesh->triangle_count;
    for (int label = 0; label < 2 * LK_MAX_CAMERAS; label++)
        if (memchr(labels, label, mesh->triangle_count))
            find_regions(atlas, regions, mesh, labels, label, parents, numbers);
    sort_triangles(atlas, mesh, regions);
    for (size_t i = 0; i < mesh->vertex_count; i++) numbers[i] = NONE;
    for (int c = 0; c < atlas->chart_count; c++) cut_out(atlas, c, mesh, scan, numbers);
done:
    free(regions), free(parents), free(numbers);
    return status;
}

// Sizes the charts for the atlas's scale, and gives the cells that they cover.
static double measure(const lk_atlas *atlas, stbrp_rect *cells, int *widest) {
    double area = 0;
    *widest = 1;
    for (int c = 0; c < atlas->chart_count; c++) {
        lk_chart *chart = &atlas->charts[c];
        const int x = (int)floorf(chart->low_px.x * atlas->scale) - LK_CHART_MARGIN;
        const int y = (int)floorf(chart->low_px.y * atlas->scale) - LK_CHART_MARGIN;
        cells[c] =
            (stbrp_rect){.w = ((int)(chart->high_px.x * atlas->scale) + LK_CHART_MARGIN - x) / CELL + 1,
                         .h = ((int)(chart->high_px.y * atlas->scale) + LK_CHART_MARGIN - y) / CELL + 1};
        chart->seen = (lk_rect){x, y, CELL * cells[c].w, CELL * cells[c].h};
        area += (double)cells[c].w * cells[c].h;
        *widest = lk_max_int(*widest, cells[c].w);
    }
    return area;
}

// The rows of cells that the charts take up in so many columns, or 0 if there are not enough.
static int pack(const lk_atlas *atlas, stbrp_rect *cells, stbrp_node *nodes, int columns, int most_rows) {
    stbrp_context packer;
    stbrp_init_target(&packer, columns, most_rows, nodes, columns);
    if (!stbrp_pack_rects(&packer, cells, atlas->chart_count)) return 0;
    int rows = 0;
    for (int c = 0; c < atlas->chart_count; c++) {
        atlas->charts[c].left = CELL * cells[c].x, atlas->charts[c].top = CELL * cells[c].y;
        rows = lk_max_int(rows, cells[c].y + cells[c].h);
    }
    return rows;
}

// At the atlas's scale, in the width that wastes least of a few. Whether the charts fit.
static bool arrange(lk_atlas *atlas, stbrp_rect *cells, stbrp_node *nodes, lk_atlas_limits limits) {
    const int most = limits.side / CELL;
    double least_area = limits.texels / (CELL * CELL);
    int widest, best = 0;
    if (measure(atlas, cells, &widest) > least_area) return false;
    for (int columns = widest; columns <= most; columns += columns / 16 + 1) {
        const double area = (double)columns * pack(atlas, cells, nodes, columns, most);
        if (area > 0 && area <= least_area) least_area = area, best = columns;
    }
    atlas->width = CELL * best;
    atlas->height = best ? CELL * pack(atlas, cells, nodes, best, most) : 0;
    return best > 0;
}

lk_status lk_atlas_make(lk_atlas *out, const lk_decimated *surface, const lk_ray_scene *rays,
                        const lk_scan *scan, lk_atlas_limits limits, lk_error *err) {
    stbrp_rect *cells = NULL;
    stbrp_node *nodes = NULL;
    uint8_t *labels;
    lk_status status;
    *out = (lk_atlas){.scale = 1};
    LK_TRY(LK_ALLOCATE(labels, surface->mesh.triangle_count, err));
    LK_TRY(lk_choose_views(labels, surface, rays, scan, err));
    LK_TRY(cut(out, &surface->mesh, labels, scan, err));
    LK_TRY(LK_ALLOCATE(cells, out->chart_count, err));
    LK_TRY(LK_ALLOCATE(nodes, limits.side / CELL, err));
    while (!arrange(out, cells, nodes, limits))
        if ((out->scale *= 0.97f) < 0.01f)
            LK_TRY(lk_fail(err, LK_BAD_INPUT, "the mesh is in %d pieces, too many to texture",
                           out->chart_count));
done:
    free(labels), free(cells), free(nodes);
    return status;
}

void lk_atlas_free(lk_atlas *atlas) {
    free(atlas->charts), free(atlas->vertices), free(atlas->triangles), free(atlas->firsts);
    *atlas = (lk_atlas){0};
}
