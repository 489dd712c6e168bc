#include "core/solve/bounded.h"

#include "core/memory.h"
#include "core/solve/symmetric.h"

#include <math.h>

typedef struct {
    const lk_bounded_problem *problem;
    double *x, *block, *step;
    bool *held; // at a bound
    int *loose, loose_count;
} search;

static double downhill(const search *s, int i) {
    const int n = s->problem->unknowns;
    double sum = s->problem->right[i];
    for (int j = 0; j < n; j++) sum -= s->problem->matrix[i * n + j] * s->x[j];
    return sum;
}

// To the minimum over the unknowns that are not held.
static bool find_step(search *s) {
    const int n = s->problem->unknowns;
    int count = 0;
    for (int i = 0; i < n; i++)
        if (!s->held[i]) s->loose[count++] = i;
    for (int a = 0; a < count; a++) {
        s->step[a] = downhill(s, s->loose[a]);
        for (int b = 0; b < count; b++)
            s->block[a * count + b] = s->problem->matrix[s->loose[a] * n + s->loose[b]];
    }
    s->loose_count = count;
    return !count || lk_symmetric_solve(s->step, s->block, count);
}

// Goes as far as the first bound, and holds it. True if there is none in the way.
static bool take_step(const search *s) {
    double share = 1, bound = 0;
    int stopped = -1;
    for (int a = 0; a < s->loose_count; a++) {
        const int i = s->loose[a];
        const double ahead = s->step[a] < 0 ? s->problem->least[i] : s->problem->most[i];
        if (fabs(ahead - s->x[i]) < share * fabs(s->step[a]))
            share = fabs((ahead - s->x[i]) / s->step[a]), bound = ahead, stopped = i;
    }
    for (int a = 0; a < s->loose_count; a++) s->x[s->loose[a]] += share * s->step[a];
    if (stopped >= 0) s->x[stopped] = bound, s->held[stopped] = true;
    return stopped < 0;
}

// Lets go of the held unknown that gains most by leaving its bound. False if none does.
static bool release_one(const search *s) {
    const lk_bounded_problem *p = s->problem;
    double best = 1e-10;
    int chosen = -1;
    for (int i = 0; i < p->unknowns; i++) {
        if (!s->held[i]) continue;
        const double move = downhill(s, i) / p->matrix[i * p->unknowns + i];
        if (fabs(move) > best && (move > 0 ? s->x[i] < p->most[i] : s->x[i] > p->least[i]))
            best = fabs(move), chosen = i;
    }
    if (chosen >= 0) s->held[chosen] = false;
    return chosen >= 0;
}

lk_status lk_bounded_solve(double *x, const lk_bounded_problem *problem, lk_error *err) {
    const int n = problem->unknowns;
    search s = {.problem = problem, .x = x};
    lk_status status;
    LK_TRY(LK_ALLOCATE(s.block, n * n, err));
    LK_TRY(LK_ALLOCATE(s.step, n, err));
    LK_TRY(LK_ALLOCATE(s.held, n, err));
    LK_TRY(LK_ALLOCATE(s.loose, n, err));
    for (int i = 0; i < n; i++) {
        x[i] = fmin(fmax(x[i], problem->least[i]), problem->most[i]);
        s.held[i] = x[i] == problem->least[i] || x[i] == problem->most[i];
    }
    // Every round goes downhill, so only rounding could keep it from ending.
    for (int round = 0; round < 20 * n; round++) {
        if (!find_step(&s))
            LK_TRY(lk_fail(err, LK_BAD_INPUT, "the measurements do not determine the weights"));
        if (take_step(&s) && !release_one(&s)) break;
    }
done:
    free(s.block), free(s.step), free(s.held), free(s.loose);
    return status;
}
