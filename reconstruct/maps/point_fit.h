// reconstruct/maps/point_fit.h: fits a normal, a diffuse and a specular strength to what pixels show under
// single lights. Each array holds one value per pixel, so that the loops run across pixels.
#pragma once
#include "core/optics/lobe.h"

#include <stdbool.h>

enum { LK_LANES = 32 };

typedef struct {
    float x[LK_LANES], y[LK_LANES], z[LK_LANES];
} lk_lane_vectors;

// What all of a take's pixels are taken to share.
typedef struct {
    float roughness; // GGX alpha
    float glaze;     // 0: Lambert's law. 1: a smooth coat turns grazing light away before it can diffuse.
} lk_point_material;

typedef enum {
    LK_SIGNAL_FRAME, // the photograph itself
    LK_SIGNAL_GLOSS, // parallel less cross
    LK_SIGNAL_COUNT,
} lk_point_signal;

// One light's readings, per unit of the irradiance that it would give head on.
typedef struct {
    lk_lane_vectors to_light;
    float grey[LK_SIGNAL_COUNT][LK_LANES], usable[LK_SIGNAL_COUNT][LK_LANES];
} lk_point_reading;

typedef struct {
    int count;
    lk_point_reading *readings;
    lk_lane_vectors to_eye;
} lk_point_pixels;

// A reading is diffuse * lk_point_shading + specular * lk_specular_lobe.
typedef struct {
    lk_lane_vectors normal;
    float diffuse[LK_LANES], specular[LK_LANES];
    float specular_error[LK_LANES]; // its standard error
    float level[LK_LANES];          // a typical lit reading
    float tolerance[LK_LANES];      // a reading further than this from the model counts for little
    float misfit[LK_LANES];         // a robust sum over the readings, for comparing materials
} lk_point_fit;

// Fewer readings than this cannot tell gloss from shape.
enum { LK_LEAST_READINGS_FOR_GLOSS = 10 };

// A robust fit of Lambert's law alone to LK_SIGNAL_FRAME.
void lk_point_fit_start(lk_point_fit *out, const lk_point_pixels *pixels);

// Goes on from there to the whole model.
void lk_point_fit_frames(lk_point_fit *fit, const lk_point_pixels *pixels, lk_point_material material);

// Fits LK_SIGNAL_GLOSS, whose normal stays near that of `frames` where no highlight says otherwise.
void lk_point_fit_gloss(lk_point_fit *out, const lk_point_fit *frames, const lk_point_pixels *pixels,
                        lk_point_material material);

LK_INLINE lk_vec3 lk_lane_get(const lk_lane_vectors *v, int i) {
    return (lk_vec3){v->x[i], v->y[i], v->z[i]};
}

LK_INLINE void lk_lane_set(lk_lane_vectors *v, int i, lk_vec3 value) {
    v->x[i] = value.x, v->y[i] = value.y, v->z[i] = value.z;
}

// The share of light at `cosine` that gets under the glaze, by Schlick's formula, over its mean for light
// from all sides.
LK_INLINE float lk_point_transmission(float cosine, float glaze) {
    return (1 - glaze * lk_fresnel(0, cosine)) * (1 / (1 - glaze / 21));
}

LK_INLINE float lk_point_shading(float cosine, float glaze) {
    cosine = lk_max(cosine, 0);
    return cosine * lk_point_transmission(cosine, glaze);
}

// Geman and McClure's weight: near 1 within the tolerance, and falling fast enough beyond it that a cast
// shadow or a stray highlight has no say.
LK_INLINE float lk_point_trust(float residual, float tolerance) {
    float square = tolerance * tolerance;
    return lk_square(square / (square + residual * residual));
}

// A symmetric 3 by 3 system for each pixel.
typedef struct {
    float xx[LK_LANES], xy[LK_LANES], xz[LK_LANES], yy[LK_LANES], yz[LK_LANES], zz[LK_LANES];
} lk_lane_matrices;

LK_INLINE void lk_lane_add_outer(lk_lane_matrices *m, int i, lk_vec3 v, float weight) {
    lk_vec3 w = lk_scale(v, weight);
    m->xx[i] += w.x * v.x, m->xy[i] += w.x * v.y, m->xz[i] += w.x * v.z;
    m->yy[i] += w.y * v.y, m->yz[i] += w.y * v.z, m->zz[i] += w.z * v.z;
}

LK_INLINE void lk_lane_add(lk_lane_vectors *sum, int i, lk_vec3 v, float weight) {
    lk_lane_set(sum, i, lk_add_scaled(lk_lane_get(sum, i), v, weight));
}

// Damped just enough that a direction which no reading constrains comes out as 0.
LK_INLINE lk_vec3 lk_lane_solve(const lk_lane_matrices *m, int i, lk_vec3 right) {
    float damping = 3e-5f * (m->xx[i] + m->yy[i] + m->zz[i]) + 1e-9f;
    float first = 1 / (m->xx[i] + damping), y_from_x = m->xy[i] * first, z_from_x = m->xz[i] * first;
    float second = 1 / (m->yy[i] + damping - y_from_x * m->xy[i]), yz = m->yz[i] - y_from_x * m->xz[i];
    float z_from_y = yz * second, right_y = right.y - y_from_x * right.x;
    float z = (right.z - z_from_x * right.x - z_from_y * right_y) /
              lk_max(m->zz[i] + damping - z_from_x * m->xz[i] - z_from_y * yz, damping);
    float y = right_y * second - z_from_y * z;
    return (lk_vec3){right.x * first - y_from_x * y - z_from_x * z, y, z};
}
