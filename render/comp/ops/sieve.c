#include "render/comp/ops/sieve.h"

const char *const lk_sieve_names[] = {"box",      "triangle",        "cubic", "mitchell",
                                      "lanczos3", "blackman-harris", NULL};

static const float radii[] = {0.5f, 1, 2, 2, 3, 1.5f};

// `x` is a distance, within the radius.
static float weight_at(lk_sieve sieve, float x) {
    const float angle = LK_PI * x;
    switch (sieve) {
    case LK_SIEVE_BOX:
        return 1;
    case LK_SIEVE_TRIANGLE:
        return 1 - x;
    case LK_SIEVE_CUBIC:
        return lk_sieve_cubic(x);
    case LK_SIEVE_MITCHELL: // B = C = 1/3
        return x < 1 ? ((21 * x - 36) * x * x + 16) / 18 : (((36 - 7 * x) * x - 60) * x + 32) / 18;
    case LK_SIEVE_LANCZOS3:
        return x < 1e-4f ? 1 : 3 * sinf(angle) * sinf(angle / 3) / (angle * angle);
    default:
        return 0.35875f + 0.48829f * cosf(angle / 1.5f) + 0.14128f * cosf(2 * angle / 1.5f) +
               0.01168f * cosf(2 * angle);
    }
}

int lk_sieve_taps(lk_sieve sieve, double scale) { return (int)(2 * radii[sieve] * scale) + 2; }

int lk_sieve_weights(float *weights, int *first, lk_sieve sieve, double at, double scale) {
    const double reach = radii[sieve] * scale;
    *first = (int)ceil(at - reach);
    const int count = (int)floor(at + reach) - *first + 1;
    const float start = (float)(*first - at), step = (float)(1 / scale);
    float sum = 0;
    for (int i = 0; i < count; i++) sum += weights[i] = weight_at(sieve, fabsf(start + (float)i) * step);
    const float share = 1 / sum;
    for (int i = 0; i < count; i++) weights[i] *= share;
    return count;
}

// Colour falls with an alpha that overshot, or a flat colour would get a bright rim.
LK_KERNEL static void clamp_ringing(float *color, const float *alpha, int count) {
#pragma omp simd
    for (int i = 0; i < count; i++) color[i] = lk_max(color[i], 0) / lk_max(alpha[i], 1);
}

void lk_sieve_clamp_row(const lk_image *image, int y) {
    for (int c = 0; c < 4; c++)
        clamp_ringing(lk_image_row(image, c, y), lk_image_row(image, 3, y), image->width);
}
