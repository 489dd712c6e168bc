// core/solve/grid.h: finds the field on a pixel grid whose steps and values best match given ones.
#pragma once
#include "core/image/image.h"
#include "core/job.h"

// Minimise, over z,
//     sum of  anchor_weight (z - anchor)^2
//           + link_weight[0] (z(x + 1, y) - z(x, y) - step[0])^2
//           + link_weight[1] (z(x, y + 1) - z(x, y) - step[1])^2.
// All images are borrowed and of one size. Weights are not negative and may vary by many orders of
// magnitude; links that would leave the grid have weight 0. Each linked region needs some anchor weight.
typedef struct {
    const lk_image *anchor, *anchor_weight; // one channel
    const lk_image *step, *link_weight;     // two channels
} lk_grid_problem;

// Improves the one-channel `field` from the guess that it holds, by conjugate gradients with a multigrid
// preconditioner, until the preconditioned residual has fallen by the factor `tolerance` or after
// `max_iterations`. A pixel with no weight at all keeps its value. The cost is linear in the pixels, and
// the result does not depend on the thread count. With even weights an iteration cuts the error about
// tenfold; a coarse error that differs between the two sides of a long cut goes several times slower.
LK_MUST_CHECK lk_status lk_grid_solve(const lk_image *field, const lk_grid_problem *problem, float tolerance,
                                      int max_iterations, const lk_job *job, lk_error *err);
