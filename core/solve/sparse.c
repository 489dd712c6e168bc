#include "core/solve/sparse.h"

#include "core/kernel.h"
#include "core/memory.h"

#define NCOMPLEX // or cs.h defines `I`
#include <suitesparse/cs.h>

enum { MINIMUM_DEGREE_ORDER = 1 };

struct lk_sparse {
    cs_dis *order;
    cs_din *factor;
    lk_sparse_row *scratch;
};

// NULL if memory runs out.
static cs_di *upper_triangle(size_t size, const lk_sparse_entry *entries, size_t count) {
    cs_di *listed = cs_di_spalloc((int)size, (int)size, (int)count, 1, 1);
    if (!listed) return NULL;
    for (size_t k = 0; k < count; k++) {
        listed->i[k] = lk_min_int((int)entries[k].row, (int)entries[k].column);
        listed->p[k] = lk_max_int((int)entries[k].row, (int)entries[k].column);
        listed->x[k] = entries[k].value;
    }
    listed->nz = (int)count;
    cs_di *upper = cs_di_compress(listed);
    cs_di_spfree(listed);
    return cs_di_dupl(upper) ? upper : cs_di_spfree(upper);
}

lk_status lk_sparse_factor(lk_sparse **out, size_t size, const lk_sparse_entry *entries, size_t count,
                           lk_error *err) {
    lk_sparse *matrix = NULL;
    cs_di *upper = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(matrix, 1, err));
    LK_TRY(LK_ALLOCATE(matrix->scratch, size, err));
    if (count < INT_MAX / 4) upper = upper_triangle(size, entries, count);
    matrix->order = cs_di_schol(MINIMUM_DEGREE_ORDER, upper);
    if (!matrix->order) LK_TRY(lk_fail(err, LK_NO_MEMORY, "no memory for %zu equations", size));
    matrix->factor = cs_di_chol(upper, matrix->order);
    if (!matrix->factor)
        status = lk_fail(err, LK_BAD_INPUT, "%zu equations have no single solution, or need too much memory",
                         size);
done:
    cs_di_spfree(upper);
    if (status) lk_sparse_free(matrix), matrix = NULL;
    *out = matrix;
    return status;
}

void lk_sparse_free(lk_sparse *matrix) {
    if (!matrix) return;
    cs_di_sfree(matrix->order), cs_di_nfree(matrix->factor);
    free(matrix->scratch), free(matrix);
}

// CXSparse's own substitution takes one right-hand side, and reading the factor is most of the cost.
LK_KERNEL static void substitute_sparse_rows(lk_sparse_row *x, const cs_di *lower) {
    const int *starts = lower->p, *rows = lower->i;
    const double *values = lower->x;
    for (int j = 0; j < lower->n; j++) {
        const lk_sparse_row known = x[j] /= values[starts[j]];
        for (int k = starts[j] + 1; k < starts[j + 1]; k++) x[rows[k]] -= known * values[k];
    }
    for (int j = lower->n - 1; j >= 0; j--) {
        lk_sparse_row even = x[j], odd = {0};
        int k = starts[j] + 1;
        for (; k + 1 < starts[j + 1]; k += 2)
            even -= x[rows[k]] * values[k], odd -= x[rows[k + 1]] * values[k + 1];
        if (k < starts[j + 1]) even -= x[rows[k]] * values[k];
        x[j] = (even + odd) / values[starts[j]];
    }
}

void lk_sparse_solve(lk_sparse_row *rows, lk_sparse *matrix) {
    const cs_di *lower = matrix->factor->L;
    const int *place = matrix->order->pinv;
    for (int i = 0; i < lower->n; i++) matrix->scratch[place[i]] = rows[i];
    substitute_sparse_rows(matrix->scratch, lower);
    for (int i = 0; i < lower->n; i++) rows[i] = matrix->scratch[place[i]];
}
