// render/path/direct.h: the light that comes to a point straight from the lamps.
#pragma once
#include "render/path/clearance.h"
#include "render/path/point.h"

// One sample's way through a world.
typedef struct {
    const lk_renderer *renderer;
    const lk_render_settings *settings;
    lk_sampler sampler;
    float time;
    float
        openness; // a guess at the share of the light that is not blocked here; any value gives the same mean
    lk_clearance *clearance; // the tile's, for rays from a path's first point
} lk_walk;

// How many of the sampler's dimensions one point may use for its direct light.
enum { LK_DIRECT_DIMENSIONS = 16 };

typedef struct {
    lk_vec3 diffuse, specular;      // radiance toward the eye
    float offered, blocked;         // irradiance, for the shadow pass
    lk_vec3 entry_mm, entry_normal; // one of the places where it went in, for the bounced light
} lk_direct_light;

// The first point of a path is lit `thoroughly`: by several samples, which enter skin at points round about
// it.
lk_direct_light lk_direct(const lk_walk *walk, const lk_point *point, bool thoroughly, float footprint_mm,
                          int dimension);

// How many samples of this lamp that takes, on average.
float lk_direct_samples(const lk_walk *walk, const lk_point *point, const lk_ready_lamp *lamp,
                        bool thoroughly);

// The specular lobe's radiance for a unit irradiance from `to_light`.
lk_vec3 lk_point_gloss(const lk_point *point, lk_vec3 to_light);

// The weight of a sample that one way draws at density `own`, and another at `other`: the power heuristic.
LK_INLINE float lk_weigh_sample(float own, float other) {
    return own > 0 ? 1 / (1 + lk_square(other / own)) : 0;
}
