// Both fits are reweighted least squares. Readings are divided by the pixel's level inside the sums, so
// every constant here is a share of that level, whatever the albedo and the exposure.
#include "reconstruct/maps/point_fit.h"

enum { START_ROUNDS = 6, MODEL_ROUNDS = 5 };

// These were chosen on simulated balls and two real objects. None is delicate.
static const float tolerance_sigmas = 2.25f, least_tolerance = 0.02f;
static const float shadow_level = 0.2f;      // at the start, a reading this dark counts half
static const float misfit_scale = 0.1f;      // a residual this large costs half as much as any can
static const float largest_turn_rad = 0.15f; // in one step, beyond which a lobe is far from linear
// The tolerances that stand before there is a scatter to go by.
static const float bright_tolerance = 4, start_tolerance = 0.5f, gloss_tolerance = 3;
// How far a normal is expected to lie from the Lambertian one, and a pore's from the diffuse one.
static const float start_error_rad = 0.3f, pore_tilt_rad = 0.1f;

// The readings' scatter about the model, among those that were trusted.
typedef struct {
    float squares[LK_LANES], weight[LK_LANES];
} scatter;

LK_INLINE void add_scatter(scatter *s, int i, float residual, float weight) {
    s->squares[i] += weight * residual * residual;
    s->weight[i] += weight;
}

// A few readings fit any model, so their variance is kept high enough that none rejects another.
LK_INLINE float variance(const scatter *s, int i) {
    float spare = lk_max(s->weight[i] - 3, 0.1f);
    return (s->squares[i] + lk_square(0.1f / spare)) / spare;
}

LK_INLINE float next_tolerance(const scatter *s, int i) {
    return lk_max(tolerance_sigmas * sqrtf(variance(s, i)), least_tolerance);
}

// The mean of the readings, each weighted by itself so that shadows do not count, with highlights cut off
// at a multiple of the last estimate.
LK_KERNEL static void point_find_level(float *restrict level, const lk_point_pixels *pixels) {
    for (int i = 0; i < LK_LANES; i++) level[i] = 1e12f;
    for (int round = 0; round < 3; round++) {
        float sum[LK_LANES] = {0}, weight[LK_LANES] = {0};
        for (const lk_point_reading *r = pixels->readings; r < pixels->readings + pixels->count; r++) {
#pragma omp simd
            for (int i = 0; i < LK_LANES; i++) {
                float grey = lk_clamp(r->grey[LK_SIGNAL_FRAME][i], 0, 1.5f * level[i]);
                float lit = r->usable[LK_SIGNAL_FRAME][i] * (round ? grey : 1);
                sum[i] += lit * grey, weight[i] += lit;
            }
        }
        for (int i = 0; i < LK_LANES; i++) level[i] = lk_max(sum[i] / (weight[i] + FLT_MIN), 1e-12f);
    }
}

LK_INLINE float lit_share(float grey) {
    float square = lk_square(lk_max(grey, 0));
    return (square + 1e-4f) / (square + shadow_level * shadow_level);
}

// One step of `scaled`, the normal times the diffuse strength. The first has no model to judge readings by,
// and only shuns the very bright and the dark.
LK_KERNEL static void point_lambert_round(lk_lane_vectors *restrict scaled, lk_point_fit *restrict fit,
                                          const lk_point_pixels *pixels, bool first) {
    lk_lane_matrices matrix = {0};
    lk_lane_vectors right = {0};
    scatter spread = {0};
    float gain[LK_LANES], judged = first ? 0 : 1;
    for (int i = 0; i < LK_LANES; i++) gain[i] = 1 / fit->level[i];
    for (const lk_point_reading *r = pixels->readings; r < pixels->readings + pixels->count; r++) {
#pragma omp simd
        for (int i = 0; i < LK_LANES; i++) {
            lk_vec3 to_light = lk_lane_get(&r->to_light, i);
            float grey = r->grey[LK_SIGNAL_FRAME][i] * gain[i];
            float model = lk_dot(lk_lane_get(scaled, i), to_light), residual = grey - model;
            float trust = lk_point_trust(residual * lk_mix(grey, 1, judged), fit->tolerance[i]);
            float weight = r->usable[LK_SIGNAL_FRAME][i] * lit_share(grey) * (model < 0 ? 0 : trust);
            lk_lane_add_outer(&matrix, i, to_light, weight);
            lk_lane_add(&right, i, to_light, weight * residual);
            add_scatter(&spread, i, residual, weight);
        }
    }
#pragma omp simd
    for (int i = 0; i < LK_LANES; i++) {
        lk_lane_add(scaled, i, lk_lane_solve(&matrix, i, lk_lane_get(&right, i)), 1);
        fit->tolerance[i] = lk_mix(start_tolerance, next_tolerance(&spread, i), judged);
    }
}

// A normal that the camera could not see is brought round to the outline.
LK_INLINE lk_vec3 visible_unit(lk_vec3 direction, lk_vec3 to_eye) {
    lk_vec3 normal = lk_unit(direction);
    return lk_unit(lk_add_scaled(normal, to_eye, lk_max(0.05f - lk_dot(normal, to_eye), 0)));
}

void lk_point_fit_start(lk_point_fit *out, const lk_point_pixels *pixels) {
    lk_lane_vectors scaled = {0};
    *out = (lk_point_fit){0};
    point_find_level(out->level, pixels);
    for (int i = 0; i < LK_LANES; i++) out->tolerance[i] = bright_tolerance;
    for (int round = 0; round < START_ROUNDS; round++) point_lambert_round(&scaled, out, pixels, round == 0);
    for (int i = 0; i < LK_LANES; i++) {
        lk_lane_set(&out->normal, i, visible_unit(lk_lane_get(&scaled, i), lk_lane_get(&pixels->to_eye, i)));
        out->diffuse[i] = lk_length(lk_lane_get(&scaled, i)) * out->level[i];
    }
}

// The normal equations of one step. The first three unknowns are the normal's turn along `u` and `v` and
// the diffuse strength; the specular strength borders them.
typedef struct {
    lk_lane_vectors u, v;
    lk_lane_matrices matrix;
    lk_lane_vectors right, border;
    float corner[LK_LANES], corner_right[LK_LANES], misfit[LK_LANES];
    scatter spread;
} equations;

// No real lobe has quite the model's shape, least of all at grazing incidence: the share by which a
// highlight may be off, given the cosine between the light and the half vector.
LK_INLINE float lobe_doubt(float cosine) { return 0.1f + (1 - cosine); }

LK_KERNEL static void point_sum_equations(equations *restrict e, const lk_point_fit *restrict fit,
                                          const lk_point_pixels *pixels, lk_point_signal signal,
                                          lk_point_material material) {
    float gain[LK_LANES], flatness = 1 - lk_square(material.roughness);
    for (int i = 0; i < LK_LANES; i++) gain[i] = 1 / fit->level[i];
    for (const lk_point_reading *r = pixels->readings; r < pixels->readings + pixels->count; r++) {
        const float *grey = r->grey[signal], *usable = r->usable[signal];
#pragma omp simd
        for (int i = 0; i < LK_LANES; i++) {
            lk_vec3 normal = lk_lane_get(&fit->normal, i), to_eye = lk_lane_get(&pixels->to_eye, i);
            lk_vec3 to_light = lk_lane_get(&r->to_light, i), half = lk_unit(lk_add(to_light, to_eye));
            float cosine = lk_dot(normal, to_light), shading = lk_point_shading(cosine, material.glaze);
            float lobe = lk_specular_lobe(normal, to_eye, to_light, material.roughness);
            float diffuse = fit->diffuse[i] * gain[i], gloss = fit->specular[i] * gain[i] * lobe;
            float residual = grey[i] * gain[i] - diffuse * shading - gloss;
            // Only the lobe's facet distribution is differentiated: the rest of it changes slowly.
            float facing = lk_dot(normal, half),
                  steepness = 4 * facing * flatness / (1 - flatness * facing * facing);
            lk_vec3 gradient = lk_add_scaled(lk_scale(to_light, diffuse), half, gloss * steepness);
            lk_vec3 slopes = {lk_dot(gradient, lk_lane_get(&e->u, i)),
                              lk_dot(gradient, lk_lane_get(&e->v, i)), shading};
            float tolerance = fit->tolerance[i] + lobe_doubt(lk_dot(half, to_light)) * gloss;
            float firmness = fit->tolerance[i] / tolerance;
            float trust = cosine > 0 ? lk_point_trust(residual, tolerance) : 0;
            float weight = usable[i] * trust * firmness * firmness;
            lk_lane_add_outer(&e->matrix, i, slopes, weight);
            lk_lane_add(&e->right, i, slopes, weight * residual);
            lk_lane_add(&e->border, i, slopes, weight * lobe);
            e->corner[i] += weight * lobe * lobe;
            e->corner_right[i] += weight * lobe * residual;
            add_scatter(&e->spread, i, residual * firmness, usable[i] * trust);
            e->misfit[i] += usable[i] * fabsf(residual) / (fabsf(residual) + misfit_scale);
        }
    }
}

// What a fit expects before it sees the readings.
typedef struct {
    const lk_lane_vectors *normal;
    float normal_rad, specular; // how far from that normal, and from no gloss
} expectation;

LK_KERNEL static void point_take_step(lk_point_fit *restrict fit, equations *restrict e,
                                      const lk_point_pixels *pixels, expectation prior) {
#pragma omp simd
    for (int i = 0; i < LK_LANES; i++) {
        lk_vec3 u = lk_lane_get(&e->u, i), v = lk_lane_get(&e->v, i), expected = lk_lane_get(prior.normal, i);
        float noise = variance(&e->spread, i), specular = fit->specular[i] / fit->level[i];
        float hold = noise / lk_square(prior.normal_rad), shrink = noise / lk_square(prior.specular);
        e->matrix.xx[i] += hold, e->matrix.yy[i] += hold;
        lk_lane_add(&e->right, i, (lk_vec3){lk_dot(expected, u), lk_dot(expected, v), 0}, hold);
        // Solving for the specular step first lets it stop at 0 with the other three still at their best.
        lk_vec3 border = lk_lane_get(&e->border, i), response = lk_lane_solve(&e->matrix, i, border);
        lk_vec3 step = lk_lane_solve(&e->matrix, i, lk_lane_get(&e->right, i));
        float firmness = lk_max(e->corner[i] - lk_dot(border, response), 1e-4f * e->corner[i]) + shrink;
        float more =
            lk_max((e->corner_right[i] - shrink * specular - lk_dot(border, step)) / firmness, -specular);
        step = lk_add_scaled(step, response, -more);
        float share = 1 / lk_max(sqrtf(step.x * step.x + step.y * step.y) / largest_turn_rad, 1);
        lk_vec3 turn = lk_add_scaled(lk_scale(u, step.x), v, step.y);
        lk_vec3 turned = lk_add_scaled(lk_lane_get(&fit->normal, i), turn, share);
        lk_lane_set(&fit->normal, i, visible_unit(turned, lk_lane_get(&pixels->to_eye, i)));
        fit->diffuse[i] = lk_max(fit->diffuse[i] + share * step.z * fit->level[i], 0);
        fit->specular[i] = (specular + share * more) * fit->level[i];
        fit->tolerance[i] = next_tolerance(&e->spread, i);
        fit->specular_error[i] = sqrtf(noise / firmness) * fit->level[i];
        fit->misfit[i] = e->misfit[i];
    }
}

static void fit_model(lk_point_fit *fit, const lk_point_pixels *pixels, lk_point_signal signal,
                      lk_point_material material, expectation prior) {
    for (int round = 0; round < MODEL_ROUNDS; round++) {
        equations e = {0};
        for (int i = 0; i < LK_LANES; i++) {
            lk_vec3 u, v;
            lk_tangents(&u, &v, lk_lane_get(&fit->normal, i));
            lk_lane_set(&e.u, i, u), lk_lane_set(&e.v, i, v);
        }
        point_sum_equations(&e, fit, pixels, signal, material);
        point_take_step(fit, &e, pixels, prior);
    }
}

void lk_point_fit_frames(lk_point_fit *fit, const lk_point_pixels *pixels, lk_point_material material) {
    if (pixels->count < LK_LEAST_READINGS_FOR_GLOSS) return;
    lk_lane_vectors start = fit->normal;
    fit_model(fit, pixels, LK_SIGNAL_FRAME, material, (expectation){&start, start_error_rad, 3});
}

void lk_point_fit_gloss(lk_point_fit *out, const lk_point_fit *frames, const lk_point_pixels *pixels,
                        lk_point_material material) {
    *out = *frames;
    for (int i = 0; i < LK_LANES; i++)
        out->diffuse[i] = out->specular[i] = 0, out->tolerance[i] = gloss_tolerance;
    fit_model(out, pixels, LK_SIGNAL_GLOSS, material, (expectation){&frames->normal, pore_tilt_rad, 10});
}
