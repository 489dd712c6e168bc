#include "core/solve/symmetric.h"

#include <lapacke.h>

// Solves if there is a right side, and otherwise inverts.
static bool by_cholesky(double *right, double *matrix, int n) {
    if (LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', n, matrix, n)) return false;
    return right ? !LAPACKE_dpotrs(LAPACK_COL_MAJOR, 'L', n, 1, matrix, n, right, n)
                 : !LAPACKE_dpotri(LAPACK_COL_MAJOR, 'L', n, matrix, n);
}

bool lk_symmetric_solve(double *right, double *matrix, int n) { return !n || by_cholesky(right, matrix, n); }

bool lk_symmetric_invert(double *matrix, int n) {
    if (!by_cholesky(NULL, matrix, n)) return false;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) matrix[i * n + j] = matrix[j * n + i];
    return true;
}
