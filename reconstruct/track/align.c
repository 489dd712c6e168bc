#include "reconstruct/track/align.h"

#include "core/memory.h"
#include "core/solve/bounded.h"

#include <string.h>

enum { LANES = 16, LEVELS = 4, JUDGED_LEVEL = 1 };

static const float cells_mm[LEVELS] = {4.4f, 2.2f, 1.1f, 0.55f};
static const int most_steps[LEVELS] = {6, 4, 4, 4};

#define SETTLED_CELLS 0.02 // a step that moves the picture less ends a level
#define MOST_ZOOM_STEP 0.3
#define NEAR_BLINK 0.25f // steps cover this much of one

// How far each kind of unknown is expected to stray from its first guess. These hold only what the picture
// leaves open.
#define TURN_SPREAD_RAD 0.2
#define SHIFT_SPREAD_MM 30.0
#define ZOOM_SPREAD 1.0
#define WEIGHT_SPREAD 0.2

lk_status lk_face_aligner_create(lk_face_aligner *out, lk_look *look, int width, int height,
                                 float pixel_aspect, const lk_job *job, lk_error *err) {
    lk_status status = lk_face_model_create(&out->model, look, width, height, pixel_aspect, job, err);
    if (!status) status = lk_face_light_create(&out->light, &out->model, err);
    if (!status) status = LK_ALLOCATE(out->pulls, out->model.posed.vertex_count, err);
    return status;
}

void lk_face_aligner_free(lk_face_aligner *aligner) {
    lk_face_model_free(&aligner->model);
    lk_face_light_free(&aligner->light);
    free(aligner->pulls);
    aligner->pulls = NULL;
}

// `count` is a multiple of LANES.
LK_KERNEL static float dot_motions(const float *restrict a, const float *restrict b, size_t count) {
    float sums[LANES] = {0};
    for (size_t i = 0; i < count; i += LANES)
#pragma omp simd
        for (int k = 0; k < LANES; k++) sums[k] += a[i + (size_t)k] * b[i + (size_t)k];
    return lk_sum16(sums);
}

static lk_status build_equations(lk_face_aligner *a, int unknowns, const lk_job *job, lk_error *err) {
    const lk_face_model *model = &a->model;
    lk_face_equations *e = &a->equations;
    uint32_t *pulled = NULL;
    lk_vec2 *motions = NULL;
    size_t count = 0;
    lk_status status;
    LK_TRY(LK_ALLOCATE(pulled, model->posed.vertex_count, err));
    for (size_t v = 0; v < model->posed.vertex_count; v++)
        if (a->pulls[v].xx > 1e-12f) pulled[count++] = (uint32_t)v;
    const size_t stride = (count / LANES + 1) * LANES;
    LK_TRY(LK_ALLOCATE(motions, stride * (size_t)unknowns, err));
    e->count = unknowns;
#pragma omp parallel num_threads(lk_job_threads(job))
    {
#pragma omp for schedule(dynamic)
        for (int u = 0; u < unknowns; u++) {
            lk_vec2 *motion = motions + (size_t)u * stride;
            double right = 0;
            lk_face_motion(motion, model, u, pulled, count);
            // Times the Cholesky factor of each pull, so that the matrix is one of plain dot products.
            for (size_t i = 0; i < count; i++) {
                const lk_pixel_pull p = a->pulls[pulled[i]];
                const float first = sqrtf(p.xx), mixed = p.xy / first;
                right += p.x * motion[i].x + p.y * motion[i].y;
                motion[i] = (lk_vec2){first * motion[i].x + mixed * motion[i].y,
                                      sqrtf(lk_max(p.yy - mixed * mixed, 0)) * motion[i].y};
            }
            e->right[u] = right;
        }
#pragma omp for schedule(dynamic)
        for (int u = 0; u < unknowns; u++)
            for (int w = 0; w <= u; w++)
                e->matrix[u * unknowns + w] = e->matrix[w * unknowns + u] =
                    dot_motions(&motions[(size_t)u * stride].x, &motions[(size_t)w * stride].x, 2 * stride);
    }
done:
    free(pulled);
    free(motions);
    return status;
}

// Takes the step, and leaves the equations as they would be after it. `moved_px` is the typical motion of
// what was seen.
static lk_status take_step(lk_face_state *state, double *moved_px, lk_face_aligner *a,
                           const lk_face_state *guess, bool solve_focal, lk_error *err) {
    lk_face_equations *e = &a->equations;
    const int n = e->count;
    double *matrix, right[LK_FACE_MOST_UNKNOWNS], least[LK_FACE_MOST_UNKNOWNS], most[LK_FACE_MOST_UNKNOWNS],
        step[LK_FACE_MOST_UNKNOWNS] = {0};
    if (LK_ALLOCATE(matrix, n * n, err)) return LK_NO_MEMORY;
    memcpy(matrix, e->matrix, (size_t)(n * n) * sizeof *matrix);
    for (int u = 0; u < n; u++) {
        const double depth = u == LK_FACE_SHIFT + 2 ? -state->middle_mm.z / 300 : 1;
        const double spread = u < LK_FACE_SHIFT   ? TURN_SPREAD_RAD
                              : u < LK_FACE_ZOOM  ? depth * SHIFT_SPREAD_MM
                              : u == LK_FACE_ZOOM ? ZOOM_SPREAD
                                                  : WEIGHT_SPREAD;
        matrix[u * n + u] =
            matrix[u * n + u] * (1 + 1e-4) + 1 / (spread * spread); // rounding must not spoil the matrix
        right[u] = e->right[u],
        most[u] = u != LK_FACE_ZOOM ? 3 * spread
                  : solve_focal     ? MOST_ZOOM_STEP
                                    : 0,
        least[u] = -most[u];
        if (u < LK_FACE_WEIGHTS) continue;
        const double weight = state->weights[u - LK_FACE_WEIGHTS];
        right[u] += (guess->weights[u - LK_FACE_WEIGHTS] - weight) / (spread * spread) -
                    lk_weight_cost(e->matrix[u * n + u], weight);
        least[u] = -weight, most[u] = 1 - weight;
    }
    const lk_status status =
        lk_bounded_solve(step, &(lk_bounded_problem){n, matrix, right, least, most}, err);
    free(matrix);
    if (status) return status;
    double energy = 0, pull = DBL_MIN;
    for (int u = 0; u < n; u++)
        for (int w = 0; w < n; w++)
            e->right[u] -= e->matrix[u * n + w] * step[w], energy += step[u] * e->matrix[u * n + w] * step[w];
    for (size_t v = 0; v < a->model.posed.vertex_count; v++) pull += (a->pulls[v].xx + a->pulls[v].yy) / 2;
    *moved_px = sqrt(fmax(energy, 0) / pull);
    lk_face_step(state, step, n);
    return LK_OK;
}

static lk_status draw(lk_face_aligner *a, const lk_face_comparison *c, const lk_face_state *state, bool shade,
                      const lk_job *job, lk_error *err) {
    const lk_status status = lk_face_model_set(&a->model, state, job, err);
    if (status) return status;
    if (shade) lk_face_light_shade(&a->light, &a->model, job);
    lk_sketch_draw(&c->sketch, &a->model, &a->light, job);
    return LK_OK;
}

// A lid falls farther in a frame than a step can follow, and then passes for something in front of the eye.
// So both eyes are tried open, half shut and shut. The best becomes the `guess` too.
static lk_status try_blinks(lk_face_state *state, lk_face_state *guess, lk_face_aligner *a,
                            lk_face_comparison *c, const lk_job *job, lk_error *err) {
    const lk_face_model *model = &a->model;
    lk_face_state trial = *state;
    lk_status status = LK_OK;
    float best = -1;
    for (int halves = -1; halves <= 2; halves++) { // first as they are
        float change = 0;
        for (int k = 0; halves >= 0 && k < model->control_count; k++) {
            if (model->lids[k]) trial.weights[k] = model->lids[k] == LK_LID_BLINKS ? (float)halves / 2 : 0;
            change = lk_max(change, fabsf(trial.weights[k] - state->weights[k]));
        }
        if (halves >= 0 && change < NEAR_BLINK) continue;
        LK_TRY(draw(a, c, &trial, false, job, err));
        LK_TRY(lk_face_compare(a->pulls, &a->smear, c, model, false, job, err));
        if (c->likeness <= best) continue;
        best = c->likeness, *state = trial;
        for (int k = 0; halves >= 0 && k < model->control_count; k++)
            if (model->lids[k]) guess->weights[k] = trial.weights[k];
    }
done:
    return status;
}

static lk_status align_level(lk_face_state *state, lk_face_aligner *a, const lk_plate *plate,
                             lk_face_state *guess, int level, lk_face_align_options options,
                             const lk_job *job, lk_error *err) {
    lk_face_comparison c = {0};
    lk_status status;
    LK_TRY(lk_face_model_set(&a->model, state, job, err));
    if (level == JUDGED_LEVEL && !options.coarse) LK_TRY(lk_face_light_cast(&a->light, &a->model, job, err));
    LK_TRY(
        lk_face_comparison_create(&c, &a->model, plate, cells_mm[level], 4 * cells_mm[level] + 3, job, err));
    if (!level && options.fresh) {
        LK_TRY(draw(a, &c, state, true, job, err));
        LK_TRY(lk_face_comparison_fit_light(&c, &a->light, &a->model, job, err));
    }
    for (int step = 0; step < most_steps[level]; step++) {
        const bool rigid = !level && step < (options.fresh ? 4 : 1);
        double moved_px;
        if (level == JUDGED_LEVEL && step == 1 && !options.coarse)
            LK_TRY(try_blinks(state, guess, a, &c, job, err));
        LK_TRY(draw(a, &c, state, options.fresh || step % 2 == 0, job, err));
        LK_TRY(lk_face_compare(a->pulls, &a->smear, &c, &a->model, level > JUDGED_LEVEL, job, err));
        if (level <= JUDGED_LEVEL && (options.fresh || step == 1))
            LK_TRY(lk_face_comparison_fit_light(&c, &a->light, &a->model, job, err));
        LK_TRY(build_equations(a, LK_FACE_WEIGHTS + (rigid ? 0 : a->model.control_count), job, err));
        LK_TRY(take_step(state, &moved_px, a, guess, options.solve_focal && level >= JUDGED_LEVEL, err));
        if (!rigid && (step || level > JUDGED_LEVEL) &&
            moved_px < (level > JUDGED_LEVEL ? 1 : 4) * SETTLED_CELLS * c.sketch.window.cell_px.y)
            break;
    }
    if (level == JUDGED_LEVEL) a->likeness = c.likeness, a->in_view = c.in_view;
done:
    lk_face_comparison_free(&c);
    return status;
}

lk_status lk_face_align(lk_face_state *state, lk_face_aligner *a, const lk_plate *plate,
                        lk_face_align_options options, const lk_job *job, lk_error *err) {
    lk_face_state guess = *state;
    lk_status status = LK_OK;
    if (options.fresh) lk_face_light_reset(&a->light);
    a->smear = (lk_smear){0};
    for (int level = 0; !status && level < LEVELS; level++) {
        if (level > JUDGED_LEVEL && (options.coarse || cells_mm[level] < 0.6f * lk_face_mm_per_px(state)))
            break;
        status = align_level(state, a, plate, &guess, level, options, job, err);
    }
    return status;
}

// Facing the camera, with the points' middle and spread.
static lk_face_state guess_from_points(const lk_face_model *model, const lk_face_point *points, int count,
                                       float focal_px) {
    const lk_vec3 *rest_mm = model->look->actor.head.polygons.mesh.positions_mm;
    lk_vec3 mean_px = {0}, mean_mm = {0};
    for (int i = 0; i < count; i++) {
        mean_px =
            lk_add_scaled(mean_px, (lk_vec3){points[i].pixel.x, points[i].pixel.y, 0}, 1 / (float)count);
        mean_mm = lk_add_scaled(mean_mm, rest_mm[points[i].vertex], 1 / (float)count);
    }
    float along = 0, across = 0, spread = 1e-3f;
    for (int i = 0; i < count; i++) {
        const lk_vec3 own = lk_sub(rest_mm[points[i].vertex], mean_mm);
        const float x = (points[i].pixel.x - mean_px.x) * model->pixel_aspect,
                    y = mean_px.y - points[i].pixel.y;
        along += own.x * x + own.y * y, across += own.x * y - own.y * x,
            spread += own.x * own.x + own.y * own.y;
    }
    lk_face_state state = lk_face_state_at(model, (lk_vec2){mean_px.x, mean_px.y},
                                           spread / lk_max(hypotf(along, across), 1e-3f * spread), focal_px);
    state.rotation =
        lk_rotation_compose(state.rotation, lk_rotation_about((lk_vec3){0, 0, 1}, atan2f(across, along)));
    state.middle_mm = lk_add(state.middle_mm, lk_rotate(state.rotation, lk_sub(model->middle_mm, mean_mm)));
    return state;
}

lk_status lk_face_align_points(lk_face_state *out, float *miss_px, lk_face_aligner *a,
                               const lk_face_point *points, int count, float focal_px, const lk_job *job,
                               lk_error *err) {
    const int steps = 20;
    const float precision_mm = 2;
    lk_status status = LK_OK;
    *out = guess_from_points(&a->model, points, count, focal_px);
    for (int step = 0; step < steps; step++) {
        const float weight = lk_square(lk_face_mm_per_px(out) / precision_mm);
        double moved_px, sum = 0;
        LK_TRY(lk_face_model_set(&a->model, out, job, err));
        memset(a->pulls, 0, a->model.posed.vertex_count * sizeof *a->pulls);
        for (const lk_face_point *p = points; p < points + count; p++) {
            const lk_vec2 off = {p->pixel.x - a->model.pixels[p->vertex].x,
                                 p->pixel.y - a->model.pixels[p->vertex].y};
            a->pulls[p->vertex] = (lk_pixel_pull){weight, 0, weight, weight * off.x, weight * off.y};
            sum += off.x * off.x + off.y * off.y;
        }
        *miss_px = (float)sqrt(sum / count);
        LK_TRY(build_equations(a, LK_FACE_WEIGHTS, job, err));
        LK_TRY(take_step(out, &moved_px, a, out, false, err));
    }
done:
    return status;
}
