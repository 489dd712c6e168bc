// A view's maps are never whole in memory. Its vertices are sorted by the row that they fall in, and each
// thread walks down a band of rows with two rows of every map in hand.
#include "render/asset/gather.h"

#include "core/memory.h"
#include "core/optics/lobe.h"
#include "render/asset/map.h"
#include "render/asset/sight.h"
#include "render/asset/unseen.h"

#include <limits.h>
#include <omp.h>
#include <string.h>

enum { BAND_ROWS = 64, UNSEEN = UINT16_MAX, MOST_THREADS = 16 };

// The maps in the order of lk_skin_vertex. Reflectance and roughness are measured together, as "gloss".
enum { COLOR, GLOSS, FIRST_NORMAL, PARTS = FIRST_NORMAL + 4, ROUGHNESS = PARTS, SOURCES };

// Three values and then 1, or all 0 if unmeasured. A weighted sum of them carries its own divisor.
typedef float part __attribute__((vector_size(16)));

typedef struct {
    part parts[PARTS];
} texel;

typedef struct {
    lk_exr_rows *maps[SOURCES]; // NULL where the view lacks one
    texel *rows[2];             // by the row's parity, with an unmeasured texel before and after
    int held[2];                // which rows they are
    float *zeros;
    lk_status status;
    lk_error err;
} worker;

typedef struct {
    const lk_asset *asset;
    lk_vec3 *normals;
    float *weights;   // each vertex's sum over the views so far
    uint16_t *row_of; // the row of this view that it lies above or on, or UNSEEN
    uint32_t *sorted; // the vertices that this view sees, by that row
    uint32_t *starts; // of each row in `sorted`, and then the end
    lk_sight sight;
    float roughness; // for where this view has none
} gathering;

static lk_status sort_by_row(gathering *g, const lk_job *job, lk_error *err) {
    const lk_mesh *mesh = &g->asset->mesh;
    const int rows = g->sight.height + 1;
    free(g->starts);
    const lk_status status = LK_ALLOCATE(g->starts, rows + 2, err);
    if (status) return status;
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const lk_vec3 seen = lk_sight_look(&g->sight, mesh->positions_mm[v], g->normals[v]);
        g->row_of[v] = seen.z > 0 ? (uint16_t)lk_min(seen.y + 1, (float)g->sight.height) : UNSEEN;
    }
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (g->row_of[v] != UNSEEN) g->starts[g->row_of[v] + 2]++;
    for (int y = 2; y < rows + 2; y++) g->starts[y] += g->starts[y - 1];
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (g->row_of[v] != UNSEEN) g->sorted[g->starts[g->row_of[v] + 1]++] = (uint32_t)v;
    return LK_OK;
}

static void interleave(texel *out, int which, const float *const in[3], int width) {
    for (int x = 0; x < width; x++) {
        const float size = fabsf(in[0][x]) + fabsf(in[1][x]) + fabsf(in[2][x]);
        out[x].parts[which] =
            size > 0 && size <= FLT_MAX ? (part){in[0][x], in[1][x], in[2][x], 1} : (part){0};
    }
}

// A row beyond the picture is unmeasured.
static lk_status hold_row(worker *w, const lk_sight *sight, int y) {
    if (w->held[y & 1] == y) return LK_OK;
    w->held[y & 1] = y;
    const float *in[SOURCES][3];
    for (int s = 0; s < SOURCES; s++) {
        in[s][0] = in[s][1] = in[s][2] = w->zeros;
        const lk_status status = w->maps[s] && y >= 0 && y < sight->height
                                     ? lk_exr_rows_read(in[s], w->maps[s], y, &w->err)
                                     : LK_OK;
        if (status) return status;
    }
    in[GLOSS][1] = in[ROUGHNESS][0], in[GLOSS][2] = w->zeros;
    for (int p = 0; p < PARTS; p++) interleave(w->rows[y & 1] + 1, p, in[p], sight->width);
    return LK_OK;
}

// What the view shows at one point, as in lk_skin_vertex. A part that it lacks there is made good from the
// others. Gives the share of the point's four pixels that have colour.
LK_INLINE float sample(float out[LK_SKIN_VALUES + 1], const texel *above, const texel *below, lk_vec2 share,
                       lk_vec3 normal, float roughness) {
    static const int first_value[PARTS] = {LK_SKIN_ALBEDO,      LK_SKIN_SPECULAR,    LK_SKIN_NORMALS,
                                           LK_SKIN_NORMALS + 3, LK_SKIN_NORMALS + 6, LK_SKIN_NORMALS + 9};
    part stand_in = {normal.x, normal.y, normal.z, 1};
    float measured = 0;
#pragma GCC unroll 6
    for (int p = 0; p < PARTS; p++) {
        const part top = above[0].parts[p] + (above[1].parts[p] - above[0].parts[p]) * share.x;
        const part bottom = below[0].parts[p] + (below[1].parts[p] - below[0].parts[p]) * share.x;
        part sum = top + (bottom - top) * share.y;
        if (p == COLOR) measured = sum[3];
        sum = sum[3] > 1e-3f ? sum / sum[3] : p == GLOSS ? (part){LK_SKIN_REFLECTANCE} : stand_in;
        if (p == GLOSS && !(sum[1] > 0)) sum[1] = roughness;
        if (p == FIRST_NORMAL) stand_in = sum;
        memcpy(out + first_value[p], &sum, sizeof sum);
    }
    return measured > 1e-3f ? measured : 0;
}

LK_KERNEL static void gather_row(const gathering *g, const texel *above, const texel *below, int row) {
    for (uint32_t i = g->starts[row]; i < g->starts[row + 1]; i++) {
        const uint32_t v = g->sorted[i];
        const lk_vec3 seen = lk_sight_look(&g->sight, g->asset->mesh.positions_mm[v], g->normals[v]);
        const int x = lk_min_int((int)(seen.x + 1), g->sight.width);
        const lk_vec2 share = {seen.x + 1 - (float)x, seen.y + 1 - (float)row};
        float values[LK_SKIN_VALUES + 1];
        const float weight =
            seen.z * sample(values, above + x, below + x, share, g->normals[v], g->roughness);
        if (!(weight > 0)) continue;
        g->weights[v] += weight;
        const float part_of_mean = weight / g->weights[v];
        int16_t *mean = g->asset->skin[v].values;
#pragma omp simd
        for (int k = 0; k < LK_SKIN_VALUES; k++) {
            const float mixed =
                lk_mix(mean[k], lk_clamp(values[k] * LK_SKIN_ONE, -INT16_MAX, INT16_MAX), part_of_mean);
            mean[k] = (int16_t)(int)(mixed + copysignf(0.5f, mixed));
        }
    }
}

static lk_status gather_band(worker *w, const gathering *g, int first_row) {
    lk_status status = LK_OK;
    for (int row = first_row; row < lk_min_int(first_row + BAND_ROWS, g->sight.height + 1); row++) {
        if (g->starts[row] == g->starts[row + 1]) continue;
        LK_TRY(hold_row(w, &g->sight, row - 1));
        LK_TRY(hold_row(w, &g->sight, row));
        gather_row(g, w->rows[(row - 1) & 1], w->rows[row & 1], row);
    }
done:
    return status;
}

static lk_status start_worker(worker *w, const char *folder, const lk_scan_view *view, lk_error *err) {
    const lk_map maps[SOURCES] = {lk_view_color_map(view), LK_MAP_SPECULAR,     LK_MAP_NORMAL_SPECULAR,
                                  LK_MAP_NORMAL_RED,       LK_MAP_NORMAL_GREEN, LK_MAP_NORMAL_BLUE,
                                  LK_MAP_ROUGHNESS};
    lk_status status;
    w->held[0] = w->held[1] = INT_MIN;
    LK_TRY(LK_ALLOCATE(w->zeros, view->camera.width, err));
    for (int i = 0; i < 2; i++) LK_TRY(LK_ALLOCATE(w->rows[i], view->camera.width + 2, err));
    for (int s = 0; s < SOURCES; s++)
        if (view->has_map[maps[s]] && (s != ROUGHNESS || w->maps[GLOSS]))
            LK_TRY(lk_view_map_open(&w->maps[s], folder, view, maps[s], err));
done:
    return status;
}

static void free_worker(worker *w) {
    for (int s = 0; s < SOURCES; s++) lk_exr_rows_free(w->maps[s]);
    free(w->rows[0]);
    free(w->rows[1]);
    free(w->zeros);
}

static lk_status gather_view(gathering *g, const char *folder, const lk_scan_view *view, const lk_job *job,
                             lk_error *err) {
    const int threads = lk_min_int(lk_job_threads(job), MOST_THREADS);
    worker *workers = NULL;
    lk_status status;
    g->roughness = view->roughness > 0 ? view->roughness : LK_USUAL_ROUGHNESS;
    LK_TRY(lk_sight_open(&g->sight, folder, view, &g->asset->mesh, job, err));
    LK_TRY(sort_by_row(g, job, err));
    LK_TRY(LK_ALLOCATE(workers, threads, err));
    for (int i = 0; i < threads; i++) LK_TRY(start_worker(&workers[i], folder, view, err));
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int row = 0; row <= view->camera.height; row += BAND_ROWS) {
        worker *w = &workers[omp_get_thread_num()];
        if (!w->status) w->status = gather_band(w, g, row);
    }
    for (int i = 0; !status && i < threads; i++)
        if ((status = workers[i].status)) *err = workers[i].err;
done:
    for (int i = 0; workers && i < threads; i++) free_worker(&workers[i]);
    free(workers);
    lk_sight_free(&g->sight);
    return status;
}

void lk_scan_mean_scatter(float radius_mm[3], const lk_scan *scan) {
    int count = 0;
    for (int i = 0; i < scan->view_count; i++) {
        const float *measured = scan->views[i].scatter_radius_mm;
        if (!(measured[0] > 0)) continue;
        count++;
        for (int c = 0; c < 3; c++) radius_mm[c] = lk_mix(radius_mm[c], measured[c], 1 / (float)count);
    }
}

lk_status lk_skin_gather(lk_asset *asset, const lk_scan *scan, const char *folder, const lk_job *job,
                         lk_error *err) {
    const size_t count = asset->mesh.vertex_count;
    gathering g = {.asset = asset};
    lk_status status;
    LK_TRY(LK_ALLOCATE(asset->skin, count, err));
    LK_TRY(LK_ALLOCATE(g.normals, count, err));
    LK_TRY(LK_ALLOCATE(g.weights, count, err));
    LK_TRY(LK_ALLOCATE(g.row_of, count, err));
    LK_TRY(LK_ALLOCATE(g.sorted, count, err));
    lk_mesh_normals(g.normals, &asset->mesh);
    for (int i = 0; i < scan->view_count; i++) {
        const lk_scan_view *view = &scan->views[i];
        LK_TRY(lk_job_check(job, err));
        if (view->has_map[lk_view_color_map(view)]) LK_TRY(gather_view(&g, folder, view, job, err));
    }
    lk_scan_mean_scatter(asset->scatter_radius_mm, scan);
    status = lk_skin_fill_unseen(asset, g.normals, g.weights, err);
done:
    free(g.normals);
    free(g.weights);
    free(g.row_of);
    free(g.sorted);
    free(g.starts);
    return status;
}
