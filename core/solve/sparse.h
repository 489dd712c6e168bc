// core/solve/sparse.h: large sparse symmetric systems, by CXSparse's Cholesky factorisation.
#pragma once
#include "core/error.h"

#include <stddef.h>
#include <stdint.h>

// An entry off the diagonal is given once, on either side, and stands for both. Repeats add up.
typedef struct {
    uint32_t row, column;
    double value;
} lk_sparse_entry;

// One row of four right-hand sides, which cost little more than one.
typedef double lk_sparse_row __attribute__((vector_size(32), aligned(8)));

typedef struct lk_sparse lk_sparse;

// Fails unless the matrix is positive definite. After a failure `out` is NULL.
LK_MUST_CHECK lk_status lk_sparse_factor(lk_sparse **out, size_t size, const lk_sparse_entry *entries,
                                         size_t count, lk_error *err);
void lk_sparse_free(lk_sparse *matrix); // NULL is fine

// `rows` holds the right-hand sides, and then the solutions. One thread at a time.
void lk_sparse_solve(lk_sparse_row *rows, lk_sparse *matrix);
