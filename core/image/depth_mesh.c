#include "core/image/depth_mesh.h"

#include "core/memory.h"

// A cell's corners are numbered 0 1 along its top and 2 3 along its bottom. It holds the first two of
// these triangles where it can, and otherwise one that leaves out the corner at fault.
enum { SHAPES = 4, CHUNK = 256 };
static const int shape_corners[SHAPES][3] = {{0, 2, 3}, {0, 3, 1}, {0, 2, 1}, {1, 2, 3}};

typedef struct {
    const lk_image *depth_mm;
    lk_rect area;
    int stride, columns, rows; // of vertices
    uint8_t *cells;            // a bit per shape, with an empty border: (columns + 1) by (rows + 1)
    size_t *first_vertex, *first_triangle; // of each row, then the totals
} grid;

static const float *depth_row(const grid *g, int row) {
    return lk_image_row(g->depth_mm, 0, g->area.y + row * g->stride) + g->area.x;
}

// Entry i is the cell whose top left corner is vertex i; entry -1 and row -1 are empty.
static uint8_t *cell_row(const grid *g, int row) {
    return g->cells + (size_t)(row + 1) * (size_t)(g->columns + 1) + 1;
}

LK_INLINE int joined(float a, float b, float limit) { return fabsf(a - b) < limit * lk_min(a, b); }

LK_INLINE uint8_t cell_shapes(float a, float b, float c, float d, float limit) {
    const float diagonal_limit = 1.41421356f * limit;
    int top = joined(a, b, limit), bottom = joined(c, d, limit), left = joined(a, c, limit);
    int right = joined(b, d, limit), falling = joined(a, d, diagonal_limit),
        rising = joined(b, c, diagonal_limit);
    int usual = (left & bottom & falling) | (top & right & falling) << 1;
    return (uint8_t)(usual ? usual : (top & left & rising) << 2 | (right & bottom & rising) << 3);
}

LK_KERNEL static void choose_shapes(uint8_t *restrict cells, const float *restrict top,
                                    const float *restrict bottom, ptrdiff_t stride, float limit, int count) {
    for (ptrdiff_t i = 0; i < count; i++)
        cells[i] = cell_shapes(top[i * stride], top[(i + 1) * stride], bottom[i * stride],
                               bottom[(i + 1) * stride], limit);
}

// Whether vertex `i` is a corner of any triangle in the four cells around it.
LK_INLINE int in_use(const uint8_t *above, const uint8_t *below, int i) {
    return ((below[i] & 7) | (below[i - 1] & 14) | (above[i] & 13) | (above[i - 1] & 11)) != 0;
}

LK_KERNEL static void count_row(size_t *vertices, size_t *triangles, const uint8_t *above,
                                const uint8_t *below, int count) {
    int used = 0, shapes = 0;
    for (int i = 0; i < count; i++) {
        used += in_use(above, below, i);
        shapes += (below[i] & 1) + (below[i] >> 1 & 1) + (below[i] >> 2 & 1) + (below[i] >> 3);
    }
    *vertices = (size_t)used, *triangles = (size_t)shapes;
}

LK_KERNEL static void write_vertices(lk_vec3 *out, const grid *g, lk_lens lens, int row) {
    const uint8_t *above = cell_row(g, row - 1), *below = cell_row(g, row);
    const float *depth_mm = depth_row(g, row), y_px = (float)(g->area.y + row * g->stride);
    const int left = g->area.x, stride = g->stride;
    for (int from = 0; from < g->columns; from += CHUNK) {
        float x[CHUNK], y[CHUNK], z[CHUNK];
        for (int i = 0; i < CHUNK; i++) {
            lk_vec3 ray = lk_lens_ray(&lens, (float)(left + (from + i) * stride), y_px);
            x[i] = ray.x, y[i] = ray.y, z[i] = ray.z;
        }
        for (int i = 0; i < lk_min_int(CHUNK, g->columns - from); i++)
            if (in_use(above, below, from + i))
                *out++ = lk_add_scaled(lens.eye_mm, (lk_vec3){x[i], y[i], z[i]},
                                       depth_mm[(ptrdiff_t)(from + i) * stride]);
    }
}

static void write_triangles(lk_triangle *out, const grid *g, int row) {
    const uint8_t *above = cell_row(g, row - 1), *cells = cell_row(g, row), *below = cell_row(g, row + 1);
    uint32_t top = (uint32_t)g->first_vertex[row], bottom = (uint32_t)g->first_vertex[row + 1];
    for (int i = 0; i + 1 < g->columns; i++) {
        const uint32_t corner[4] = {top, top + (uint32_t)in_use(above, cells, i), bottom,
                                    bottom + (uint32_t)in_use(cells, below, i)};
        for (int shape = 0; shape < SHAPES; shape++) {
            const int *k = shape_corners[shape];
            if (cells[i] >> shape & 1) *out++ = (lk_triangle){{corner[k[0]], corner[k[1]], corner[k[2]]}};
        }
        top = corner[1], bottom = corner[3];
    }
}

lk_status lk_mesh_from_depth(lk_mesh *out, const lk_camera *camera, const lk_image *depth_mm,
                             const lk_depth_mesh_options *options, const lk_job *job, lk_error *err) {
    grid g = {.depth_mm = depth_mm, .area = options->area, .stride = lk_max_int(options->stride, 1)};
    if (!g.area.width) g.area = (lk_rect){0, 0, depth_mm->width, depth_mm->height};
    g.columns = (g.area.width + g.stride - 1) / g.stride, g.rows = (g.area.height + g.stride - 1) / g.stride;
    const lk_lens lens = lk_camera_lens(camera);
    const float limit =
        (options->steepest > 0 ? options->steepest : LK_STEEPEST_SLOPE) * (float)g.stride / lens.fx;
    lk_status status;
    *out = (lk_mesh){0};
    LK_TRY(LK_ALLOCATE(g.cells, (size_t)(g.columns + 1) * (size_t)(g.rows + 1), err));
    LK_TRY(LK_ALLOCATE(g.first_vertex, g.rows + 1, err));
    LK_TRY(LK_ALLOCATE(g.first_triangle, g.rows + 1, err));
#pragma omp parallel num_threads(lk_job_threads(job))
    {
#pragma omp for
        for (int row = 0; row < g.rows - 1; row++)
            choose_shapes(cell_row(&g, row), depth_row(&g, row), depth_row(&g, row + 1), g.stride, limit,
                          g.columns - 1);
#pragma omp for
        for (int row = 0; row < g.rows; row++)
            count_row(&g.first_vertex[row + 1], &g.first_triangle[row + 1], cell_row(&g, row - 1),
                      cell_row(&g, row), g.columns);
    }
    for (int row = 0; row < g.rows; row++) {
        g.first_vertex[row + 1] += g.first_vertex[row];
        g.first_triangle[row + 1] += g.first_triangle[row];
    }
    LK_TRY(lk_mesh_create(out, g.first_vertex[g.rows], g.first_triangle[g.rows], err));
#pragma omp parallel for schedule(dynamic, 32) num_threads(lk_job_threads(job))
    for (int row = 0; row < g.rows; row++) {
        write_vertices(out->positions_mm + g.first_vertex[row], &g, lens, row);
        if (row + 1 < g.rows) write_triangles(out->triangles + g.first_triangle[row], &g, row);
    }
done:
    free(g.cells);
    free(g.first_vertex);
    free(g.first_triangle);
    return status;
}
