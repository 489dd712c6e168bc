#include "core/solve/least_squares.h"

#include "core/memory.h"

#include <lapacke.h>

lk_status lk_least_squares(double *b, int *rank, double *a, int rows, int columns, double cutoff,
                           lk_error *err) {
    double *singular = NULL;
    lapack_int found = 0, failure = 0;
    lk_status status;
    LK_TRY(LK_ALLOCATE(singular, columns, err));
    failure = LAPACKE_dgelsd(LAPACK_ROW_MAJOR, rows, columns, 1, a, columns, b, 1, singular, cutoff, &found);
    if (failure)
        status = lk_fail(err, LK_BAD_INPUT, "a fit of %d unknowns to %d measurements has no solution",
                         columns, rows);
    if (rank) *rank = (int)found;
done:
    free(singular);
    return status;
}
