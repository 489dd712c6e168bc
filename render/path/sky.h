// render/path/sky.h: a probe, made ready to be sampled where it is bright and in front of a surface.
// Directions are unit vectors in the probe's own frame.
#pragma once
#include "core/image/image.h"

typedef struct lk_sky lk_sky;

// Borrows `probe`; NULL is 1 everywhere. The sky is released with free().
LK_MUST_CHECK lk_status lk_sky_create(lk_sky **out, const lk_image *probe, lk_error *err);

const lk_image *lk_sky_probe(const lk_sky *sky);
float lk_sky_mean(const lk_sky *sky); // of its luminance

// As the camera and mirrors see it.
lk_vec3 lk_sky_seen(const lk_sky *sky, lk_vec3 direction);

// Lighting uses a copy with pixels of 0.7 degrees, which follows its own density exactly.
typedef struct {
    lk_vec3 direction, radiance;
    float density; // per steradian; 0 if the probe is black
} lk_sky_ray;

enum { LK_SKY_BATCH = 4 };

// A ray for each of up to LK_SKY_BATCH samples of the unit square, for a surface that faces `normal`.
void lk_sky_sample(lk_sky_ray *out, const lk_sky *sky, lk_vec3 normal, const lk_vec2 *samples, int count);
lk_sky_ray lk_sky_toward(const lk_sky *sky, lk_vec3 normal, lk_vec3 direction);
