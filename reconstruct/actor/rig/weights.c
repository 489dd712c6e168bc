#include "reconstruct/actor/rig/weights.h"

#include "core/geometry/pose.h"
#include "core/memory.h"
#include "core/solve/bounded.h"

#include <string.h>

enum { MOST_POINTS = 3000, FEWEST_POINTS = 30, POSE = 6, ROUNDS = 10, PLAIN_ROUNDS = 3 };

// Costs are on the scale of the mean squared distance, in square millimetres.
#define OUTLIER_MM 1.0f
#define SPARSITY 1e-4   // times the logarithm of each weight
#define SMALL 0.03      // weights below this count as nearly 0
#define STEADINESS 4e-3 // of a change of 1 from the frame before
#define DAMPING 1e-4

typedef struct {
    const lk_actor *actor;
    const lk_weights_target *target;
    int point_count, unknowns;             // the pose's six, and then the controls
    int shapes[POSE + LK_MAX_BLENDSHAPES]; // of each unknown
    uint32_t vertices[MOST_POINTS];
    float trusts[MOST_POINTS]; // they add up to 1
    lk_vec3 targets_mm[MOST_POINTS];
    lk_vec3 posed_mm[MOST_POINTS], misses_mm[MOST_POINTS]; // in the actor's own frame
    float roots[MOST_POINTS];                              // of each point's weight
    lk_vec3 *columns; // how the points move with each unknown, times `roots`
    double *matrix, *vectors;
} solver;

// The skin does not show where an eye looks, and the lids' slight following would only take up noise.
static bool is_free(const lk_actor *actor, int s) {
    const lk_blendshape *shape = &actor->shapes[s];
    for (int i = 0; i < 2 * LK_GAZE_COUNT && shape->expression < 0; i++)
        if (!strcasecmp(shape->name, lk_gaze_shapes[i / LK_GAZE_COUNT][i % LK_GAZE_COUNT].name)) return false;
    return shape->drive == LK_DRIVE_CONTROL && !shape->redundant;
}

static bool is_measured(const solver *s, size_t v) {
    return s->actor->head.regions[v] == LK_REGION_SKIN && s->target->trusts[v] > 0;
}

static void choose_points(solver *s) {
    size_t total = 0;
    float trust = 0;
    for (size_t v = 0; v < s->actor->template_vertex_count; v++) total += is_measured(s, v);
    for (size_t v = 0, passed = 0; v < s->actor->template_vertex_count; v++) {
        if (!is_measured(s, v) || passed++ * MOST_POINTS < (size_t)s->point_count * total) continue;
        const int i = s->point_count++;
        s->vertices[i] = (uint32_t)v, s->targets_mm[i] = s->target->positions_mm[v];
        trust += s->trusts[i] = s->target->trusts[v];
    }
    for (int i = 0; i < s->point_count; i++) s->trusts[i] /= trust;
}

// A blink is sealed beyond its scan. It is matched as it was scanned, or shut eyes would come out ajar.
static void add_shapes(lk_vec3 *sums_mm, const solver *s, const float *weights) {
    for (int number = 0; number < s->actor->shape_count; number++) {
        if (weights[number] == 0) continue;
        const lk_blendshape *shape = &s->actor->shapes[number];
        const bool blink =
            !strcasecmp(shape->name, "eyeBlinkLeft") || !strcasecmp(shape->name, "eyeBlinkRight");
        const float *shares = blink && shape->expression >= 0 ? shape->map_shares : NULL;
        const lk_vec3 *offsets_mm = s->actor->shapes[shares ? shape->expression : number].offsets_mm;
        for (int i = 0; i < s->point_count; i++) {
            const uint32_t v = s->vertices[i];
            sums_mm[i] = lk_add_scaled(sums_mm[i], offsets_mm[v], weights[number] * (shares ? shares[v] : 1));
        }
    }
}

// Poses the points, places the actor on their targets, and gives the mean distance.
static float measure(solver *s, lk_actor_pose *pose, bool robust) {
    float weights[LK_MAX_BLENDSHAPES], counts[MOST_POINTS], mean_mm = 0;
    lk_actor_weights(weights, s->actor, pose);
    for (int i = 0; i < s->point_count; i++) {
        s->posed_mm[i] = s->actor->head.polygons.mesh.positions_mm[s->vertices[i]];
        counts[i] = s->trusts[i] / (robust ? 1 + lk_square(lk_length(s->misses_mm[i]) / OUTLIER_MM) : 1);
    }
    add_shapes(s->posed_mm, s, weights);
    const lk_pose placed = lk_pose_fit(NULL, s->targets_mm, s->posed_mm, counts, (size_t)s->point_count);
    pose->placement.translation_mm = lk_pose_point(&placed, (lk_vec3){0});
    pose->placement.rotation = lk_rotation_from_axes(lk_pose_direction(&placed, (lk_vec3){1, 0, 0}),
                                                     lk_pose_direction(&placed, (lk_vec3){0, 1, 0}),
                                                     lk_pose_direction(&placed, (lk_vec3){0, 0, 1}));
    for (int i = 0; i < s->point_count; i++) {
        s->misses_mm[i] = lk_sub(lk_unplace_point(&pose->placement, s->targets_mm[i]), s->posed_mm[i]);
        s->roots[i] = sqrtf(counts[i]);
        mean_mm += s->trusts[i] * lk_length(s->misses_mm[i]);
    }
    return mean_mm;
}

// A control's column takes in the in-betweens and correctives that it drives.
static void fill_column(const solver *s, const lk_actor_pose *pose, int unknown) {
    lk_vec3 *column = s->columns + (size_t)unknown * (size_t)s->point_count;
    memset(column, 0, (size_t)s->point_count * sizeof *column);
    if (unknown < POSE) {
        const lk_vec3 axis = {unknown % 3 == 0, unknown % 3 == 1, unknown % 3 == 2};
        for (int i = 0; i < s->point_count; i++)
            column[i] = unknown < 3 ? axis : lk_cross(axis, lk_sub(s->posed_mm[i], s->posed_mm[0]));
    } else {
        lk_actor_pose moved = *pose;
        const float step = pose->weights[s->shapes[unknown]] > 0.5f ? -1 / 128.0f : 1 / 128.0f;
        float weights[LK_MAX_BLENDSHAPES], slopes[LK_MAX_BLENDSHAPES];
        moved.weights[s->shapes[unknown]] += step;
        lk_actor_weights(weights, s->actor, pose), lk_actor_weights(slopes, s->actor, &moved);
        for (int shape = 0; shape < s->actor->shape_count; shape++)
            slopes[shape] = (slopes[shape] - weights[shape]) / step;
        add_shapes(column, s, slopes);
    }
    for (int i = 0; i < s->point_count; i++) column[i] = lk_scale(column[i], s->roots[i]);
}

LK_KERNEL static double sum_column_products(const float *restrict a, const float *restrict b, int count) {
    double sums[8] = {0}, total = 0;
    int i = 0;
    for (; i + 8 <= count; i += 8)
        for (int k = 0; k < 8; k++) sums[k] += (double)a[i + k] * b[i + k];
    for (; i < count; i++) total += (double)a[i] * b[i];
    for (int k = 0; k < 8; k++) total += sums[k];
    return total;
}

// One step of Gauss and Newton. The pose is free within it, so that no shape stands in for head motion.
static lk_status step_weights(solver *s, lk_actor_pose *pose, bool sparse, const lk_job *job, lk_error *err) {
    const int n = s->unknowns, rows = 3 * s->point_count;
    const float *columns = (const float *)s->columns;
    double *right = s->vectors, *least = right + n, *most = least + n, *step = most + n;
    lk_vec3 misses_mm[MOST_POINTS];
    for (int i = 0; i < s->point_count; i++) misses_mm[i] = lk_scale(s->misses_mm[i], s->roots[i]);
#pragma omp parallel num_threads(lk_job_threads(job))
    {
#pragma omp for schedule(dynamic)
        for (int u = 0; u < n; u++) fill_column(s, pose, u);
#pragma omp for schedule(dynamic)
        for (int u = 0; u < n; u++) {
            const float *column = columns + (size_t)u * (size_t)rows;
            right[u] = sum_column_products(column, (const float *)misses_mm, rows);
            for (int o = 0; o <= u; o++)
                s->matrix[u * n + o] = s->matrix[o * n + u] =
                    sum_column_products(column, columns + (size_t)o * (size_t)rows, rows);
        }
    }
    for (int u = 0; u < n; u++) {
        least[u] = -INFINITY, most[u] = INFINITY, step[u] = 0;
        s->matrix[u * n + u] += DAMPING;
        if (u < POSE) continue;
        const double weight = pose->weights[s->shapes[u]];
        least[u] = -weight, most[u] = 1 - weight;
        if (sparse)
            right[u] -= SPARSITY / (weight + SMALL); // the slope of a logarithm, which spares large weights
        if (!s->target->before) continue;
        const double change = weight - s->target->before->weights[s->shapes[u]];
        const double hold = STEADINESS / (1 + pow(change / 0.1, 2)); // a blink is not to be slowed
        s->matrix[u * n + u] += hold, right[u] -= hold * change;
    }
    const lk_status status =
        lk_bounded_solve(step, &(lk_bounded_problem){n, s->matrix, right, least, most}, err);
    for (int u = POSE; u < n && !status; u++)
        pose->weights[s->shapes[u]] = lk_clamp(pose->weights[s->shapes[u]] + (float)step[u], 0, 1);
    return status;
}

lk_status lk_weights_solve(lk_actor_pose *out, float *residual_mm, const lk_actor *actor,
                           const lk_weights_target *target, const lk_job *job, lk_error *err) {
    solver *s;
    lk_status status;
    if (LK_ALLOCATE(s, 1, err)) return LK_NO_MEMORY;
    s->actor = actor, s->target = target, s->unknowns = POSE;
    for (int shape = 0; shape < actor->shape_count; shape++)
        if (is_free(actor, shape)) s->shapes[s->unknowns++] = shape;
    choose_points(s);
    if (s->point_count < FEWEST_POINTS)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "only %d of the actor's vertices were found", s->point_count));
    LK_TRY(LK_ALLOCATE(s->columns, s->unknowns * s->point_count, err));
    LK_TRY(LK_ALLOCATE(s->matrix, s->unknowns * s->unknowns, err));
    LK_TRY(LK_ALLOCATE(s->vectors, 4 * s->unknowns, err));
    *out = target->before ? *target->before : lk_actor_at_rest;
    for (int round = 0; round < ROUNDS; round++) {
        (void)measure(s, out, round > PLAIN_ROUNDS);
        LK_TRY(step_weights(s, out, round >= PLAIN_ROUNDS, job, err));
    }
    *residual_mm = measure(s, out, true);
done:
    free(s->columns), free(s->matrix), free(s->vectors), free(s);
    return status;
}
