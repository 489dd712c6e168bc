// core/solve/multigrid.h: the preconditioner behind lk_grid_solve, a rough inverse of a weighted grid.
#pragma once
#include "core/image/image.h"
#include "core/job.h"

enum { LK_MULTIGRID_MAX_LEVELS = 32 };

// The weights of one row of pixels, indexed by x. Only those from `begin` up to `end` have any.
typedef struct {
    const float *anchor, *left, *right, *up, *down;
    int begin, end;
} lk_grid_row;

typedef struct {
    int width, height;
    const float *anchor, *right, *down;
    float *top_left, *top_up; // the first row's links to the left and up, which no other row holds
    int (*spans)[2];          // each row's `begin` and `end`
    lk_image planes;          // below the finest level: the three weights, a residual and a correction
} lk_grid_level;

// A zeroed hierarchy is empty and safe to free.
typedef struct {
    int count, threads;
    lk_grid_level levels[LK_MULTIGRID_MAX_LEVELS]; // from the grid itself down to one pixel
    float *scratch;
    double *row_sums; // one per row of the grid; the caller may use them between cycles
} lk_multigrid;

// Borrows the weights, which are as in lk_grid_problem.
LK_MUST_CHECK lk_status lk_multigrid_create(lk_multigrid *out, const lk_image *anchor_weight,
                                            const lk_image *link_weight, const lk_job *job, lk_error *err);
void lk_multigrid_free(lk_multigrid *grid);

// One symmetric V-cycle: writes the correction for `residual` within each row's span, and returns the
// product of the two.
double lk_multigrid_cycle(float *correction, const lk_multigrid *grid, const float *residual);

// The total of `row_sums`, always added in the same order.
double lk_multigrid_sum(const lk_multigrid *grid);

LK_INLINE size_t lk_grid_row_start(const lk_grid_level *level, int y) {
    return (size_t)y * (size_t)level->width;
}

LK_INLINE lk_grid_row lk_grid_level_row(const lk_grid_level *level, int y) {
    size_t start = lk_grid_row_start(level, y);
    // A row's first link to the left is the last link to the right of the row above, which is 0.
    return (lk_grid_row){.anchor = level->anchor + start,
                         .left = y ? level->right + start - 1 : level->top_left,
                         .right = level->right + start,
                         .up = y ? level->down + start - level->width : level->top_up,
                         .down = level->down + start,
                         .begin = level->spans[y][0],
                         .end = level->spans[y][1]};
}

// Small grids are quicker on one thread.
LK_INLINE int lk_grid_level_threads(const lk_multigrid *grid, const lk_grid_level *level) {
    return lk_grid_row_start(level, level->height) > 1 << 16 ? grid->threads : 1;
}
