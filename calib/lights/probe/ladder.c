#include "calib/lights/probe/ladder.h"

#include "core/image/srgb.h"
#include "core/image/statistics.h"
#include "core/solve/symmetric.h"

enum { ROUNDS = 6, LEAST_PAIRS = 6, KNOTS = LK_CURVE_KNOTS, GREY_KNOT = 9 };

// Values between these are clear of noise and of clipping.
#define DARKEST 0.004f
#define BRIGHTEST 0.9f
#define STIFFNESS 0.3 // of the curve, against one pair of levels

static int knot_before(float *share, float value) {
    const float at = lk_srgb_from_linear(lk_clamp(value, 0, 1)) * (KNOTS - 1);
    const int knot = lk_min_int((int)at, KNOTS - 2);
    *share = at - (float)knot;
    return knot;
}

float lk_tone_curve_undo(const lk_tone_curve *curve, float value) {
    float share;
    const int knot = knot_before(&share, value);
    return value * exp2f(lk_mix(curve->stops[knot], curve->stops[knot + 1], share));
}

static bool is_usable(const lk_rung *rung, int level) {
    return lk_min(rung[-1].levels[level], rung->levels[level]) > DARKEST &&
           lk_max(rung[-1].levels[level], rung->levels[level]) < BRIGHTEST;
}

static float measure_step(const lk_tone_curve *curve, const lk_rung *rung) {
    float steps[LK_RUNG_LEVELS];
    int count = 0;
    for (int i = 0; i < LK_RUNG_LEVELS; i++)
        if (is_usable(rung, i))
            steps[count++] = log2f(lk_tone_curve_undo(curve, rung->levels[i]) /
                                   lk_tone_curve_undo(curve, rung[-1].levels[i]));
    return count < LEAST_PAIRS ? NAN : lk_select(steps, count, 0.5f);
}

typedef struct {
    double matrix[KNOTS * KNOTS], right[KNOTS];
} equations;

static void add_equation(equations *e, const int knots[4], const float factors[4], double value,
                         double weight) {
    for (int i = 0; i < 4; i++) {
        e->right[knots[i]] += weight * factors[i] * value;
        for (int j = 0; j < 4; j++)
            e->matrix[knots[i] * KNOTS + knots[j]] += weight * factors[i] * factors[j];
    }
}

// Each pair of levels should lie `step` apart. Those that the last curve left far from it count less.
static void add_step(equations *e, const lk_tone_curve *last, const lk_rung *rung, float step,
                     float tolerance) {
    for (int i = 0; i < LK_RUNG_LEVELS; i++) {
        if (!is_usable(rung, i)) continue;
        const float low = rung[-1].levels[i], high = rung->levels[i];
        const float miss = step - log2f(lk_tone_curve_undo(last, high) / lk_tone_curve_undo(last, low));
        float a, b;
        const int below = knot_before(&a, low), above = knot_before(&b, high);
        add_equation(e, (int[]){below, below + 1, above, above + 1}, (float[]){a - 1, -a, 1 - b, b},
                     step - log2f(high / low), 1 / (1 + lk_square(miss / tolerance)));
    }
}

static bool fit_curve(lk_tone_curve *curve, const lk_rung *rungs, int count, int round) {
    equations e = {0};
    e.matrix[GREY_KNOT * (KNOTS + 1)] = 1;
    for (int k = 0; k < KNOTS; k++) e.matrix[k * (KNOTS + 1)] += 1e-5;
    for (int k = 1; k < KNOTS - 1; k++)
        add_equation(&e, (int[]){k - 1, k, k + 1, k}, (float[]){1, -2, 1, 0}, 0, STIFFNESS);
    for (const lk_rung *rung = rungs + 1; rung < rungs + count; rung++) {
        const bool believed =
            !isnan(rung->stated) &&
            (round < ROUNDS / 2 || fabsf(rung->stated - rung->measured) < LK_STEP_DOUBT_STOPS);
        if (!isnan(rung->measured))
            add_step(&e, curve, rung, believed ? rung->stated : rung->measured,
                     ldexpf(1, -lk_min_int(round, 3)));
    }
    if (!lk_symmetric_solve(e.right, e.matrix, KNOTS)) return false;
    for (int k = 0; k < KNOTS; k++) curve->stops[k] = lk_clamp((float)e.right[k], -8, 8);
    return true;
}

lk_status lk_ladder_solve(lk_tone_curve *out, lk_rung *rungs, int count, bool curved, lk_error *err) {
    *out = (lk_tone_curve){0};
    for (int round = 0;; round++) {
        for (int i = 1; i < count; i++) rungs[i].measured = measure_step(out, &rungs[i]);
        if (!curved || round == ROUNDS) return LK_OK;
        if (!fit_curve(out, rungs, count, round))
            return lk_fail(err, LK_BAD_INPUT, "the photographs agree with no tone curve");
    }
}
