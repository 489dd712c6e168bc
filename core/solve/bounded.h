// core/solve/bounded.h: small dense least squares within bounds, by an active set.
#pragma once
#include "core/error.h"

// The minimum of x' matrix x / 2 - right' x, with each unknown from `least` to `most`. Bounds may be
// infinite.
typedef struct {
    int unknowns;
    const double *matrix; // the normal equations', stored whole
    const double *right;  // less L from an entry costs L for each unit of that unknown, which favours zeros
    const double *least, *most;
} lk_bounded_problem;

// `x` is a first guess, which need not be within bounds. Fails unless the matrix is positive definite.
LK_MUST_CHECK lk_status lk_bounded_solve(double *x, const lk_bounded_problem *problem, lk_error *err);
