// render/path/lamps.h: the light that a lamp sends to a point.
#pragma once
#include "render/path/sampler.h"
#include "render/path/sky.h"
#include "render/path/world.h"

typedef struct {
    const lk_lamp *lamp;
    const lk_sky *sky; // of a probe
    float chance;      // that it is picked, where not every lamp is
} lk_ready_lamp;

// A point that is being lit. Its normal steers a probe's samples.
typedef struct {
    lk_vec3 position_mm, normal;
    float time;
} lk_lit_point;

typedef struct {
    lk_vec3 direction; // toward the lamp
    float distance_mm;
    lk_vec3 radiance; // zero if no light comes; of a lamp with no size, its irradiance
    float density;    // with which the lamp is sampled there, per steradian; 0 for a lamp with no size
} lk_lamp_ray;

bool lk_lamp_has_size(const lk_lamp *lamp);

enum { LK_LAMP_BATCH = LK_SKY_BATCH };

// Splits the sample into `count`, up to LK_LAMP_BATCH: one for each of `at`, which differ only in position.
void lk_lamp_sample(lk_lamp_ray *out, const lk_ready_lamp *ready, const lk_lit_point *at, int count,
                    lk_sampler sampler, int dimension);

// What lies in one direction. A probe is seen `sharply`, or as it is sampled.
lk_lamp_ray lk_lamp_toward(const lk_ready_lamp *ready, const lk_lit_point *at, lk_vec3 direction,
                           bool sharply);

// Roughly the irradiance that it gives at `position_mm`.
float lk_lamp_strength(const lk_ready_lamp *ready, lk_vec3 position_mm);
