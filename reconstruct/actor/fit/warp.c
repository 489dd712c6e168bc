#include "reconstruct/actor/fit/warp.h"

#include "core/memory.h"

enum { STEPS = 30, MOST_KNOTS_ALONG = 160 };

typedef float quad __attribute__((vector_size(16), aligned(4)));

// The 4 x 4 x 4 knots that move a point.
typedef struct {
    int first;
    float x[4], y[4], z[4];
} support;

typedef struct {
    lk_vec3 origin_mm;
    float spacing_mm, cost;
    int size[3], used_count;
    int *used; // the knots that a tug reaches
    const lk_tug *tugs;
    size_t tug_count;
    support *supports;
    quad *move, *residual, *direction, *product;
    float *diagonal;
} lattice;

static bool find_support(support *out, const lattice *l, lk_vec3 point_mm) {
    const lk_vec3 at = lk_scale(lk_sub(point_mm, l->origin_mm), 1 / l->spacing_mm);
    const float along[3] = {at.x, at.y, at.z};
    float *weights[3] = {out->x, out->y, out->z};
    out->first = 0;
    for (int k = 2; k >= 0; k--) {
        if (!(along[k] >= 0 && along[k] < (float)(l->size[k] - 3))) return false;
        const float t = along[k] - floorf(along[k]), u = 1 - t;
        weights[k][0] = u * u * u / 6, weights[k][1] = 2.0f / 3 - t * t * (1 - t / 2);
        weights[k][3] = t * t * t / 6, weights[k][2] = 2.0f / 3 - u * u * (1 - u / 2);
        out->first = out->first * l->size[k] + (int)along[k];
    }
    return true;
}

LK_INLINE int row_of(const lattice *l, const support *s, int row) {
    return s->first + (row / 4 * l->size[1] + row % 4) * l->size[0];
}

LK_INLINE quad gather(const lattice *l, const support *s, const quad *knots) {
    quad sum = {0};
    for (int row = 0; row < 16; row++) {
        const quad *k = knots + row_of(l, s, row);
        sum += (k[0] * s->x[0] + k[1] * s->x[1] + (k[2] * s->x[2] + k[3] * s->x[3])) *
               (s->y[row % 4] * s->z[row / 4]);
    }
    return sum;
}

// Adds what tug `i` makes of the gap `gap` to its knots.
LK_INLINE void share_out(quad *knots, const lattice *l, size_t i, quad gap) {
    const lk_tug *tug = &l->tugs[i];
    const support *s = &l->supports[i];
    const quad normal = {tug->normal.x, tug->normal.y, tug->normal.z, 0}, along = gap * normal;
    const quad force =
        gap * tug->point_weight + normal * (tug->plane_weight * (along[0] + along[1] + along[2]));
    const quad parts[4] = {force * s->x[0], force * s->x[1], force * s->x[2], force * s->x[3]};
    for (int row = 0; row < 16; row++) {
        quad *k = knots + row_of(l, s, row);
        for (int x = 0; x < 4; x++) k[x] += parts[x] * (s->y[row % 4] * s->z[row / 4]);
    }
}

static void frame(lattice *l) {
    lk_vec3 low = l->tugs[0].from_mm, high = low;
    for (size_t i = 0; i < l->tug_count; i++)
        low = lk_lowest(low, l->tugs[i].from_mm), high = lk_highest(high, l->tugs[i].from_mm);
    const float spans_mm[3] = {high.x - low.x, high.y - low.y, high.z - low.z}, margin = 3.5f;
    for (int k = 0; k < 3; k++) l->spacing_mm = lk_max(l->spacing_mm, spans_mm[k] / MOST_KNOTS_ALONG);
    for (int k = 0; k < 3; k++) l->size[k] = (int)(spans_mm[k] / l->spacing_mm + 2 * margin) + 4;
    l->origin_mm = lk_add_scaled(low, (lk_vec3){1, 1, 1}, -margin * l->spacing_mm);
}

static void begin(lattice *l) {
    for (size_t i = 0; i < l->tug_count; i++) {
        const lk_tug *tug = &l->tugs[i];
        support *s = &l->supports[i];
        if (!find_support(s, l, tug->from_mm)) *s = (support){0};
        const lk_vec3 gap = lk_sub(tug->target_mm, tug->from_mm);
        share_out(l->residual, l, i, (quad){gap.x, gap.y, gap.z, 0});
        for (int k = 0; k < 64; k++) {
            const int knot = row_of(l, s, k / 4) + k % 4;
            if (l->diagonal[knot] == 0) l->diagonal[knot] = l->cost, l->used[l->used_count++] = knot;
            l->diagonal[knot] += (tug->point_weight + tug->plane_weight / 3) *
                                 lk_square(s->x[k % 4] * s->y[k / 4 % 4] * s->z[k / 16]);
        }
    }
}

LK_INLINE double sum_of(quad q) { return q[0] + q[1] + q[2]; }

// Conjugate gradients, preconditioned by the diagonal.
LK_KERNEL static void solve_warp_lattice(const lattice *l) {
    const int *end = l->used + l->used_count;
    double last = INFINITY;
    for (int step = 0; step < STEPS; step++) {
        double left = 0, curvature = 0;
        for (const int *k = l->used; k < end; k++)
            left += sum_of(l->residual[*k] * l->residual[*k]) / l->diagonal[*k];
        if (!(left > 1e-9)) break;
        for (const int *k = l->used; k < end; k++) {
            l->direction[*k] = l->residual[*k] / l->diagonal[*k] + l->direction[*k] * (float)(left / last);
            l->product[*k] = l->direction[*k] * l->cost;
        }
        for (size_t i = 0; i < l->tug_count; i++)
            share_out(l->product, l, i, gather(l, &l->supports[i], l->direction));
        for (const int *k = l->used; k < end; k++) curvature += sum_of(l->direction[*k] * l->product[*k]);
        const float length = (float)(left / curvature);
        for (const int *k = l->used; k < end; k++)
            l->move[*k] += l->direction[*k] * length, l->residual[*k] -= l->product[*k] * length;
        last = left;
    }
}

lk_status lk_space_warp(lk_vec3 *points_mm, size_t point_count, const lk_tug *tugs, size_t tug_count,
                        float spacing_mm, float reluctance, lk_error *err) {
    if (!tug_count) return LK_OK;
    lattice l = {.spacing_mm = spacing_mm, .tugs = tugs, .tug_count = tug_count};
    frame(&l);
    l.cost = reluctance * lk_square(l.spacing_mm) / 2; // a spline's squared weights add up to about a half
    const size_t knots = (size_t)l.size[0] * (size_t)l.size[1] * (size_t)l.size[2];
    lk_status status;
    LK_TRY(LK_ALLOCATE(l.supports, tug_count, err));
    LK_TRY(LK_ALLOCATE(l.used, knots, err));
    LK_TRY(LK_ALLOCATE(l.diagonal, knots, err));
    LK_TRY(LK_ALLOCATE(l.move, 4 * knots, err));
    l.residual = l.move + knots, l.direction = l.move + 2 * knots, l.product = l.move + 3 * knots;
    begin(&l);
    solve_warp_lattice(&l);
    for (size_t i = 0; i < point_count; i++) {
        support s;
        if (!find_support(&s, &l, points_mm[i])) continue;
        const quad move = gather(&l, &s, l.move);
        points_mm[i] = lk_add(points_mm[i], (lk_vec3){move[0], move[1], move[2]});
    }
done:
    free(l.supports), free(l.used), free(l.diagonal), free(l.move);
    return status;
}
