// render/comp/ops/sieve.h: the filters through which pictures are resampled.
#pragma once
#include "core/image/image.h"

typedef enum {
    LK_SIEVE_BOX,
    LK_SIEVE_TRIANGLE,
    LK_SIEVE_CUBIC,
    LK_SIEVE_MITCHELL,
    LK_SIEVE_LANCZOS3,
    LK_SIEVE_BLACKMAN_HARRIS
} lk_sieve;

extern const char *const lk_sieve_names[]; // ends with NULL

// The most that lk_sieve_weights can give at that `scale`.
int lk_sieve_taps(lk_sieve sieve, double scale);

// The weights of the pixels from `*first` on, for a sample at `at` that is `scale` pixels wide (at least 1).
// They sum to 1. Gives how many.
int lk_sieve_weights(float *weights, int *first, lk_sieve sieve, double at, double scale);

// Takes a filter's ringing out of row `y`: nothing is negative, and no pixel is more than covered.
void lk_sieve_clamp_row(const lk_image *image, int y);

// Catmull and Rom's, at a distance.
LK_INLINE float lk_sieve_cubic(float x) {
    return x < 1 ? (1.5f * x - 2.5f) * x * x + 1 : x < 2 ? ((2.5f - 0.5f * x) * x - 4) * x + 2 : 0;
}
