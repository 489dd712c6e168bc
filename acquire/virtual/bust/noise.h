// acquire/virtual/bust/noise.h: random patterns that fill space, so that they show no UV seam or stretch.
#pragma once
#include "core/geometry/vector.h"

#include <stdint.h>

enum { LK_RUN = 64 };

// The points that one call works on, in millimetres.
typedef struct {
    float x[LK_RUN], y[LK_RUN], z[LK_RUN];
} lk_run;

// Fills LK_RUN values between -1 and 1, which change over `across_mm` in the unit direction `across`, and
// over `along_mm` at right angles to it.
void lk_noise_grain(float *out, const lk_run *run, lk_vec3 across, float across_mm, float along_mm,
                    uint32_t key);

// The same in all directions.
void lk_noise_clouds(float *out, const lk_run *run, float size_mm, uint32_t key);

// Fills LK_RUN values from soft balls, one in each cube of side `spacing_mm`: 0 between them, and up to 1 at
// their centres. Their radii vary up to `radius_mm`, which is at most half the spacing.
void lk_noise_dots(float *out, const lk_run *run, float spacing_mm, float radius_mm, uint32_t key);
