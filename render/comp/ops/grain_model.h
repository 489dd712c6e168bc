// render/comp/ops/grain_model.h: a plate's grain, as blurred white noise whose strength depends on the
// brightness. It has a fine part, and a coarse one for the mottle that demosaicing and compression leave.
#pragma once
#include "core/image/image.h"
#include "core/job.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// Level i is a brightness of 2^(i + LK_GRAIN_DARKEST).
enum { LK_GRAIN_LEVELS = 13, LK_GRAIN_DARKEST = -9 };

#define LK_GRAIN_LARGEST_PX 3.0f

typedef struct {
    float size_px[3];                    // the sigma of the fine part's blur
    float coarse[3];                     // the coarse part's share of the variance
    float deviation[3][LK_GRAIN_LEVELS]; // in linear light
    float shared;                        // the part of the noise's variance that the channels have in common
} lk_grain;

enum { LK_GRAIN_PARTS = 2 };

static inline float lk_grain_part_size(float size_px, int part) {
    return part ? 1.5f * size_px + 1.25f : size_px;
}
static inline float lk_grain_part_share(const lk_grain *grain, int channel, int part) {
    return part ? grain->coarse[channel] : 1 - grain->coarse[channel];
}

// From the flat, opaque parts of a picture. A picture without any has no grain.
LK_MUST_CHECK lk_status lk_grain_measure(lk_grain *out, const lk_image *plate, const lk_job *job,
                                         lk_error *err);

// A blur's weights along one axis, for working out what it does to noise.
enum { LK_GRAIN_TAPS = 65 };

// Blurs `taps`, which start as {[LK_GRAIN_TAPS / 2] = 1}, exactly as a picture would be.
LK_MUST_CHECK lk_status lk_grain_blur_taps(float taps[LK_GRAIN_TAPS], float sigma_px, lk_error *err);

// The covariance, along one axis, of white noise blurred by the one and by the other, `lag` pixels apart.
float lk_grain_overlap(const float a[LK_GRAIN_TAPS], const float b[LK_GRAIN_TAPS], int lag);

// A float's bits are its logarithm, exactly at powers of two and straight between.
LK_INLINE float lk_grain_level(float brightness) {
    const float positive = lk_max(brightness, 1e-9f);
    int32_t bits;
    memcpy(&bits, &positive, sizeof bits);
    return lk_clamp((float)bits * 0x1p-23f - (127 + LK_GRAIN_DARKEST), 0, LK_GRAIN_LEVELS - 1.001f);
}

LK_INLINE float lk_grain_deviation(const float deviations[LK_GRAIN_LEVELS], float brightness) {
    const float level = lk_grain_level(brightness);
    const int below = (int)level;
    return lk_mix(deviations[below], deviations[below + 1], level - (float)below);
}
