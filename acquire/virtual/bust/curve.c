#include "acquire/virtual/bust/curve.h"

#include <stdbool.h>

static bool has_next(const lk_curve *curve, int knot) {
    return knot + 1 < LK_CURVE_KNOTS && curve->knots[knot + 1].x > curve->knots[knot].x;
}

static float chord_slope(const lk_vec2 *from) { return (from[1].y - from[0].y) / (from[1].x - from[0].x); }

// The harmonic mean of the chords on either side keeps the curve monotonic between knots.
static float knot_slope(const lk_curve *curve, int knot) {
    if (knot == 0 || !has_next(curve, knot)) return 0;
    float before = chord_slope(&curve->knots[knot - 1]), after = chord_slope(&curve->knots[knot]);
    return before * after > 0 ? 2 * before * after / (before + after) : 0;
}

float lk_curve_at(const lk_curve *curve, float argument) {
    if (argument <= curve->knots[0].x) return curve->knots[0].y;
    int knot = 0;
    while (has_next(curve, knot) && argument >= curve->knots[knot + 1].x) knot++;
    if (!has_next(curve, knot)) return curve->knots[knot].y;
    lk_vec2 from = curve->knots[knot], to = curve->knots[knot + 1];
    float span = to.x - from.x, t = (argument - from.x) / span;
    float bend = knot_slope(curve, knot) * (1 - t) - knot_slope(curve, knot + 1) * t;
    return lk_mix(from.y, to.y, t * t * (3 - 2 * t)) + span * t * (1 - t) * bend;
}

lk_vec3 lk_spline_between(lk_vec3 a, lk_vec3 b, lk_vec3 c, lk_vec3 d, float t) {
    lk_vec3 bend = lk_sub(lk_scale(lk_sub(c, a), 1 - t), lk_scale(lk_sub(d, b), t));
    return lk_add_scaled(lk_lerp(b, c, t * t * (3 - 2 * t)), bend, t * (1 - t) / 2);
}
