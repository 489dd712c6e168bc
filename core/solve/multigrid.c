// Each level joins blocks of 2 by 2 pixels, and is smoothed by one red-black Gauss-Seidel sweep on the way
// down and one on the way up. A pixel is red where x + y is even. The half sweeps follow each other down
// the image a row apart, so a level is read once in each direction and only its result is stored.
#include "core/solve/multigrid.h"

#include "core/memory.h"

#include <omp.h>
#include <stdbool.h>
#include <string.h>

enum { BAND_ROWS = 64, SPAN_STEP = 16, ROW_MARGIN = 16, RING_ROWS = 4 };
enum { ANCHOR, RIGHT, DOWN, RESIDUAL, CORRECTION, PLANE_COUNT };
enum { INVERSE, FIRST_RED, BLACK, LAST_RED, RING_COUNT };

// A block's links span twice the distance, so they are half as stiff as the sum of those that they replace.
static const float coarse_link_share = 0.5f;

// A thread's last few rows of each half sweep.
typedef struct {
    float *rows;
    size_t stride;
} rings;

typedef struct {
    const float *above, *here, *below;
} three_rows;

static size_t ring_stride(const lk_grid_level *level) {
    return ((size_t)level->width / ROW_MARGIN + 3) * ROW_MARGIN;
}

static rings thread_rings(const lk_multigrid *grid) {
    size_t stride = ring_stride(grid->levels);
    return (rings){grid->scratch + (size_t)omp_get_thread_num() * RING_COUNT * RING_ROWS * stride, stride};
}

static float *ring_row(rings ring, int which, int y) {
    return ring.rows + (size_t)(which * RING_ROWS + (y + RING_ROWS) % RING_ROWS) * ring.stride + ROW_MARGIN;
}

// What is left in a ring outside a row's span is only ever multiplied by a weight of 0.
static three_rows ring_around(rings ring, int which, int y) {
    return (three_rows){ring_row(ring, which, y - 1), ring_row(ring, which, y), ring_row(ring, which, y + 1)};
}

LK_INLINE float total_weight(const lk_grid_row *row, int x) {
    return row->anchor[x] + (row->left[x] + row->right[x]) + (row->up[x] + row->down[x]);
}

LK_INLINE float neighbours_pull(const lk_grid_row *row, const three_rows *values, int x) {
    return (row->left[x] * values->here[x - 1] + row->right[x] * values->here[x + 1]) +
           (row->up[x] * values->above[x] + row->down[x] * values->below[x]);
}

LK_KERNEL static bool multigrid_has_weight(lk_grid_row row, int begin, int end) {
    int found = 0;
#pragma omp simd reduction(| : found)
    for (int x = begin; x < end; x++) found |= total_weight(&row, x) > 0;
    return found;
}

static void find_span(const lk_grid_level *level, int y) {
    lk_grid_row row = lk_grid_level_row(level, y);
    int begin = 0, end = level->width;
    while (begin < end && !multigrid_has_weight(row, begin, lk_min_int(begin + SPAN_STEP, end)))
        begin += SPAN_STEP;
    for (int last; begin < end; end = last) {
        last = (end - 1) / SPAN_STEP * SPAN_STEP;
        if (multigrid_has_weight(row, last, end)) break;
    }
    level->spans[y][0] = begin < end ? begin : 0;
    level->spans[y][1] = begin < end ? end : 0;
}

// Adds `share` of every other value, from `first` on, to the block that it lies in.
LK_KERNEL static void multigrid_add_alternate(float *restrict blocks, const float *restrict values, int first,
                                              int end, float share) {
    blocks += first / 2, values += first;
    size_t count = (size_t)(end - first + 1) / 2;
#pragma omp simd
    for (size_t i = 0; i < count; i++) blocks[i] += share * values[2 * i];
}

static void join_blocks(const lk_grid_level *coarse, const lk_grid_level *fine, int coarse_y) {
    float *anchor = lk_image_row(&coarse->planes, ANCHOR, coarse_y);
    float *right = lk_image_row(&coarse->planes, RIGHT, coarse_y);
    float *down = lk_image_row(&coarse->planes, DOWN, coarse_y);
    for (int y = 2 * coarse_y; y < lk_min_int(2 * coarse_y + 2, fine->height); y++) {
        lk_grid_row row = lk_grid_level_row(fine, y);
        multigrid_add_alternate(right, row.right, row.begin + 1, row.end, coarse_link_share);
        for (int first = row.begin; first < row.begin + 2; first++) {
            multigrid_add_alternate(anchor, row.anchor, first, row.end, 1);
            if (y % 2) multigrid_add_alternate(down, row.down, first, row.end, coarse_link_share);
        }
    }
}

// Completes a level whose weights are in place.
static lk_status index_level(lk_grid_level *level, const lk_multigrid *grid, lk_error *err) {
    lk_status status;
    LK_TRY(LK_ALLOCATE(level->spans, level->height, err));
    LK_TRY(LK_ALLOCATE(level->top_left, level->width, err));
    LK_TRY(LK_ALLOCATE(level->top_up, level->width, err));
    memcpy(level->top_left + 1, level->right, (size_t)(level->width - 1) * sizeof(float));
#pragma omp parallel for num_threads(lk_grid_level_threads(grid, level)) schedule(dynamic, BAND_ROWS)
    for (int y = 0; y < level->height; y++) find_span(level, y);
done:
    return status;
}

static lk_status add_coarser_level(lk_multigrid *grid, lk_error *err) {
    const lk_grid_level *fine = &grid->levels[grid->count - 1];
    lk_grid_level *coarse = &grid->levels[grid->count++];
    coarse->width = (fine->width + 1) / 2, coarse->height = (fine->height + 1) / 2;
    lk_status status = lk_image_create(&coarse->planes, coarse->width, coarse->height, PLANE_COUNT, err);
    if (status) return status;
    coarse->anchor = lk_image_plane(&coarse->planes, ANCHOR);
    coarse->right = lk_image_plane(&coarse->planes, RIGHT);
    coarse->down = lk_image_plane(&coarse->planes, DOWN);
#pragma omp parallel for num_threads(lk_grid_level_threads(grid, fine)) schedule(dynamic, BAND_ROWS)
    for (int y = 0; y < coarse->height; y++) join_blocks(coarse, fine, y);
    return index_level(coarse, grid, err);
}

lk_status lk_multigrid_create(lk_multigrid *out, const lk_image *anchor_weight, const lk_image *link_weight,
                              const lk_job *job, lk_error *err) {
    lk_status status;
    *out = (lk_multigrid){.count = 1, .threads = lk_job_threads(job)};
    lk_grid_level *level = out->levels;
    *level = (lk_grid_level){.width = anchor_weight->width,
                             .height = anchor_weight->height,
                             .anchor = anchor_weight->pixels,
                             .right = lk_image_plane(link_weight, 0),
                             .down = lk_image_plane(link_weight, 1)};
    LK_TRY(
        LK_ALLOCATE(out->scratch, (size_t)out->threads * RING_COUNT * RING_ROWS * ring_stride(level), err));
    LK_TRY(LK_ALLOCATE(out->row_sums, level->height, err));
    LK_TRY(index_level(level, out, err));
    for (; level->width > 1 || level->height > 1; level++) LK_TRY(add_coarser_level(out, err));
done:
    if (status) lk_multigrid_free(out);
    return status;
}

void lk_multigrid_free(lk_multigrid *grid) {
    for (int i = 0; i < grid->count; i++) {
        free(grid->levels[i].spans);
        free(grid->levels[i].top_left);
        free(grid->levels[i].top_up);
        lk_image_free(&grid->levels[i].planes);
    }
    free(grid->scratch);
    free(grid->row_sums);
    *grid = (lk_multigrid){0};
}

// The kernels below work on both colours, which is quicker than picking out the one that is wanted.
LK_KERNEL static void multigrid_relax_alone(float *restrict out, float *restrict inverse, lk_grid_row row,
                                            const float *restrict residual) {
#pragma omp simd
    for (int x = row.begin; x < row.end; x++) {
        float total = total_weight(&row, x);
        inverse[x] = total > 1e-30f ? 1 / total : 0;
        out[x] = residual[x] * inverse[x];
    }
}

LK_KERNEL static void multigrid_add_blocks(float *restrict out, const float *restrict blocks, int begin,
                                           int end) {
#pragma omp simd
    for (size_t i = (size_t)begin / 2; i < (size_t)(end + 1) / 2; i++)
        out[2 * i] += blocks[i], out[2 * i + 1] += blocks[i];
}

LK_KERNEL static void multigrid_relax(float *restrict out, lk_grid_row row, three_rows others,
                                      const float *restrict residual, const float *restrict inverse) {
#pragma omp simd
    for (int x = row.begin; x < row.end; x++)
        out[x] = (residual[x] + neighbours_pull(&row, &others, x)) * inverse[x];
}

// After the first sweep no black pixel has a residual, and a red one has only its neighbours' pull.
LK_KERNEL static void multigrid_red_residual(float *restrict out, lk_grid_row row, three_rows black) {
#pragma omp simd
    for (int x = row.begin; x < row.end; x++) out[x] = neighbours_pull(&row, &black, x);
}

LK_KERNEL static float multigrid_join_colours(float *restrict out, lk_grid_row row, int y, three_rows black,
                                              const float *restrict residual, const float *restrict inverse) {
    float product = 0;
#pragma omp simd reduction(+ : product)
    for (int x = row.begin; x < row.end; x++) {
        float red = (residual[x] + neighbours_pull(&row, &black, x)) * inverse[x], other = black.here[x];
        out[x] = (x + y) & 1 ? other : red;
        product += out[x] * residual[x];
    }
    return product;
}

// One level's part of a cycle, in one direction.
typedef struct {
    const lk_grid_level *level, *coarse; // `coarse` is NULL at the last level
    const float *residual;
    float *correction; // NULL on the way down
} sweep;

// The way up repeats this half sweep, which costs less than storing it.
static void relax_red(const sweep *s, rings ring, int y) {
    lk_grid_row row = lk_grid_level_row(s->level, y);
    float *red = ring_row(ring, FIRST_RED, y);
    multigrid_relax_alone(red, ring_row(ring, INVERSE, y), row, s->residual + lk_grid_row_start(s->level, y));
    if (s->correction && s->coarse)
        multigrid_add_blocks(red, lk_image_row(&s->coarse->planes, CORRECTION, y / 2), row.begin, row.end);
}

static void relax_black(const sweep *s, rings ring, int y) {
    multigrid_relax(ring_row(ring, BLACK, y), lk_grid_level_row(s->level, y), ring_around(ring, FIRST_RED, y),
                    s->residual + lk_grid_row_start(s->level, y), ring_row(ring, INVERSE, y));
}

static void pass_residual_down(const sweep *s, rings ring, int y) {
    lk_grid_row row = lk_grid_level_row(s->level, y);
    float *red = ring_row(ring, LAST_RED, y), *blocks = lk_image_row(&s->coarse->planes, RESIDUAL, y / 2);
    if (y % 2 == 0) memset(blocks, 0, (size_t)s->coarse->width * sizeof *blocks);
    multigrid_red_residual(red, row, ring_around(ring, BLACK, y));
    multigrid_add_alternate(blocks, red, row.begin + y % 2, row.end, 1);
}

static float store_correction(const sweep *s, rings ring, int y) {
    size_t start = lk_grid_row_start(s->level, y);
    return multigrid_join_colours(s->correction + start, lk_grid_level_row(s->level, y), y,
                                  ring_around(ring, BLACK, y), s->residual + start,
                                  ring_row(ring, INVERSE, y));
}

static void sweep_level(const sweep *s, const lk_multigrid *grid) {
    int height = s->level->height;
#pragma omp parallel for num_threads(lk_grid_level_threads(grid, s->level)) schedule(dynamic)
    for (int top = 0; top < height; top += BAND_ROWS) {
        rings ring = thread_rings(grid);
        for (int y = top - 4; y < lk_min_int(top + BAND_ROWS, height); y++) {
            if (y + 2 >= 0 && y + 2 < height) relax_red(s, ring, y + 2);
            if (y + 1 >= lk_max_int(top - 1, 0) && y + 1 < height) relax_black(s, ring, y + 1);
            if (y < top) continue;
            if (s->correction)
                grid->row_sums[y] = store_correction(s, ring, y);
            else
                pass_residual_down(s, ring, y);
        }
    }
}

double lk_multigrid_sum(const lk_multigrid *grid) {
    double sum = 0;
    for (int y = 0; y < grid->levels->height; y++) sum += grid->row_sums[y];
    return sum;
}

double lk_multigrid_cycle(float *correction, const lk_multigrid *grid, const float *residual) {
    sweep sweeps[LK_MULTIGRID_MAX_LEVELS];
    for (int i = 0; i < grid->count; i++) {
        const lk_grid_level *level = &grid->levels[i];
        sweeps[i] = (sweep){.level = level,
                            .coarse = i + 1 < grid->count ? level + 1 : NULL,
                            .residual = i ? lk_image_plane(&level->planes, RESIDUAL) : residual};
        if (sweeps[i].coarse) sweep_level(&sweeps[i], grid);
    }
    for (int i = grid->count - 1; i >= 0; i--) {
        sweeps[i].correction = i ? lk_image_plane(&grid->levels[i].planes, CORRECTION) : correction;
        sweep_level(&sweeps[i], grid);
    }
    return lk_multigrid_sum(grid);
}
