// core/solve/symmetric.h: dense symmetric matrices, on LAPACKE. Each is n by n, stored whole and overwritten.
#pragma once
#include <stdbool.h>

// These two are false unless the matrix is positive definite. `right` becomes the solution.
bool lk_symmetric_solve(double *right, double *matrix, int n);
bool lk_symmetric_invert(double *matrix, int n);
