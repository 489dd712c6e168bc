// The iteration works on the change to the guess, which is added once at the end: a field may be far
// larger than the precision wanted of it.
#include "core/solve/grid.h"

#include "core/memory.h"
#include "core/solve/multigrid.h"

enum { CHUNK_ROWS = 32 };

typedef struct {
    lk_multigrid grid;
    float *block; // holds the four below, with a row of zeros on each side so that neighbours can be read
    float *residual, *correction, *direction, *change;
} solver;

// How hard a weight pulls toward closing `gap`; nothing, whatever the gap, if the weight is 0.
LK_INLINE float pull(float weight, float gap) { return weight > 0 ? weight * gap : 0; }

// Adds `sign` times the pull of `count` links, each from a pixel in `from` to one in `to`.
LK_KERNEL static void grid_add_link_pull(float *restrict residual, const float *weight, const float *step,
                                         const float *from, const float *to, float sign, int count) {
#pragma omp simd
    for (int i = 0; i < count; i++) residual[i] += sign * pull(weight[i], step[i] - (to[i] - from[i]));
}

LK_KERNEL static void grid_anchor_pull(float *restrict residual, const float *weight, const float *anchor,
                                       const float *field, int count) {
#pragma omp simd
    for (int i = 0; i < count; i++) residual[i] = pull(weight[i], anchor[i] - field[i]);
}

static void start_row(const solver *s, const lk_image *field, const lk_grid_problem *problem, int y) {
    lk_grid_row row = lk_grid_level_row(s->grid.levels, y);
    int count = row.end - row.begin, width = field->width;
    if (!count) return;
    size_t at = lk_image_index(field, row.begin, y);
    float *residual = s->residual + at;
    const float *z = field->pixels + at, *right = row.right + row.begin, *down = row.down + row.begin;
    const float *step_x = lk_image_plane(problem->step, 0) + at;
    const float *step_y = lk_image_plane(problem->step, 1) + at;
    grid_anchor_pull(residual, row.anchor + row.begin, problem->anchor->pixels + at, z, count);
    grid_add_link_pull(residual, right, step_x, z, z + 1, -1, count - 1);
    grid_add_link_pull(residual + 1, right, step_x, z, z + 1, 1, count - 1);
    if (y + 1 < field->height) grid_add_link_pull(residual, down, step_y, z, z + width, -1, count);
    if (y > 0) grid_add_link_pull(residual, down - width, step_y - width, z - width, z, 1, count);
}

LK_KERNEL static void grid_turn(float *restrict direction, const float *restrict correction, float keep,
                                lk_grid_row row) {
#pragma omp simd
    for (int x = row.begin; x < row.end; x++) direction[x] = correction[x] + keep * direction[x];
}

// A row's share of direction' A direction, as a sum of squares so that nothing cancels.
LK_KERNEL static float grid_stiffness(const float *direction, const float *below, lk_grid_row row) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int x = row.begin; x < row.end; x++)
        sum += row.anchor[x] * lk_square(direction[x]) +
               row.right[x] * lk_square(direction[x + 1] - direction[x]) +
               row.down[x] * lk_square(below[x] - direction[x]);
    return sum;
}

LK_KERNEL static void grid_advance(float *restrict change, float *restrict residual, const float *direction,
                                   int width, float length, lk_grid_row row) {
    const float *above = direction - width, *below = direction + width;
#pragma omp simd
    for (int x = row.begin; x < row.end; x++) {
        float d = direction[x];
        float across = row.left[x] * (d - direction[x - 1]) + row.right[x] * (d - direction[x + 1]);
        float along = row.up[x] * (d - above[x]) + row.down[x] * (d - below[x]);
        residual[x] -= length * (row.anchor[x] * d + across + along);
        change[x] += length * d;
    }
}

LK_KERNEL static void grid_finish(float *restrict field, const float *restrict change,
                                  const float *restrict direction, float length, lk_grid_row row) {
#pragma omp simd
    for (int x = row.begin; x < row.end; x++) field[x] += change[x] + length * direction[x];
}

// Makes the correction, plus `keep` of the last direction, the new direction, and returns its stiffness.
static double turn(const solver *s, float keep) {
    const lk_grid_level *level = s->grid.levels;
#pragma omp parallel num_threads(lk_grid_level_threads(&s->grid, level))
    {
#pragma omp for schedule(dynamic, CHUNK_ROWS)
        for (int y = 0; y < level->height; y++) {
            size_t at = lk_grid_row_start(level, y);
            grid_turn(s->direction + at, s->correction + at, keep, lk_grid_level_row(level, y));
        }
#pragma omp for schedule(dynamic, CHUNK_ROWS)
        for (int y = 0; y < level->height; y++) {
            const float *direction = s->direction + lk_grid_row_start(level, y);
            s->grid.row_sums[y] =
                grid_stiffness(direction, direction + level->width, lk_grid_level_row(level, y));
        }
    }
    return lk_multigrid_sum(&s->grid);
}

static void advance(const solver *s, float length) {
    const lk_grid_level *level = s->grid.levels;
#pragma omp parallel for num_threads(lk_grid_level_threads(&s->grid, level)) schedule(dynamic, CHUNK_ROWS)
    for (int y = 0; y < level->height; y++) {
        size_t at = lk_grid_row_start(level, y);
        grid_advance(s->change + at, s->residual + at, s->direction + at, level->width, length,
                     lk_grid_level_row(level, y));
    }
}

// Returns how far the field has still to go along the last direction: no residual is needed after that.
static float iterate(const solver *s, float tolerance, int max_iterations) {
    double first = 0, previous = 0;
    for (int i = 0; i < max_iterations; i++) {
        double product = lk_multigrid_cycle(s->correction, &s->grid, s->residual);
        if (i == 0) first = product;
        if (!(product > first * tolerance * tolerance)) break;
        double stiffness = turn(s, i ? (float)(product / previous) : 0);
        if (!(stiffness > 0)) break;
        float length = (float)(product / stiffness);
        if (i + 1 == max_iterations) return length;
        advance(s, length);
        previous = product;
    }
    return 0;
}

static void solve(const solver *s, const lk_image *field, const lk_grid_problem *problem, float tolerance,
                  int max_iterations) {
    const lk_grid_level *level = s->grid.levels;
#pragma omp parallel for num_threads(lk_grid_level_threads(&s->grid, level)) schedule(dynamic, CHUNK_ROWS)
    for (int y = 0; y < level->height; y++) start_row(s, field, problem, y);
    float length = iterate(s, tolerance, max_iterations);
#pragma omp parallel for num_threads(lk_grid_level_threads(&s->grid, level)) schedule(dynamic, CHUNK_ROWS)
    for (int y = 0; y < level->height; y++) {
        size_t at = lk_grid_row_start(level, y);
        grid_finish(field->pixels + at, s->change + at, s->direction + at, length,
                    lk_grid_level_row(level, y));
    }
}

lk_status lk_grid_solve(const lk_image *field, const lk_grid_problem *problem, float tolerance,
                        int max_iterations, const lk_job *job, lk_error *err) {
    if (!lk_image_area(field)) return LK_OK;
    solver s = {0};
    lk_status status;
    size_t margin = (size_t)field->width, stride = lk_image_area(field) + margin;
    LK_TRY(lk_multigrid_create(&s.grid, problem->anchor_weight, problem->link_weight, job, err));
    LK_TRY(LK_ALLOCATE(s.block, margin + 4 * stride, err));
    s.residual = s.block + margin;
    s.correction = s.residual + stride;
    s.direction = s.correction + stride;
    s.change = s.direction + stride;
    solve(&s, field, problem, tolerance, max_iterations);
done:
    free(s.block);
    lk_multigrid_free(&s.grid);
    return status;
}
