#include "core/solve/symmetric.h"

#include <lapacke.h>
#include <omp.h>

// Solves if there is a right side, and otherwise inverts.
static bool by_cholesky(double *right, double *matrix, int n) {
    lapack_int failure = 0;
    // OpenBLAS rounds differently on more threads. The setting lasts only as long as the region.
#pragma omp parallel num_threads(1)
    {
        omp_set_num_threads(1);
        failure = LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', n, matrix, n);
        if (!failure)
            failure = right ? LAPACKE_dpotrs(LAPACK_COL_MAJOR, 'L', n, 1, matrix, n, right, n)
                            : LAPACKE_dpotri(LAPACK_COL_MAJOR, 'L', n, matrix, n);
    }
    return !failure;
}

bool lk_symmetric_solve(double *right, double *matrix, int n) { return !n || by_cholesky(right, matrix, n); }

bool lk_symmetric_invert(double *matrix, int n) {
    if (!by_cholesky(NULL, matrix, n)) return false;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) matrix[i * n + j] = matrix[j * n + i];
    return true;
}
