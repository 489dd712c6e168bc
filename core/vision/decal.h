// core/vision/decal.h: a decal is a small picture of a curved surface. Finds it in another picture, stretched
// and turned.
#pragma once
#include "core/geometry/vector.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    LK_DECAL_SIDE = 16,
    LK_DECAL_AREA = LK_DECAL_SIDE * LK_DECAL_SIDE,
    LK_DECAL_ONE = 32,       // a texture of 1
    LK_DECAL_RISE_STEP = 8,  // a rise of one step
    LK_DECAL_MAX_REACH = 80, // steps
};

// Two independent textures of one picture, as lk_texture_band leaves them, in x and y. Both are 0 where
// nothing is to be matched.
typedef struct {
    int width, height; // 2 or more
    lk_vec2 *pixels;
} lk_texture_pair;

// Samples on a square grid over a surface's tangent plane, centred between its four middle ones. Lengths are
// in steps of that grid. Both textures are 0 at a sample that is missing.
typedef struct {
    int8_t textures[2][LK_DECAL_AREA];
    int8_t rises[LK_DECAL_AREA]; // of the surface above the plane
} lk_decal;

LK_INLINE float lk_decal_u(int sample) {
    return (float)(sample % LK_DECAL_SIDE) - 0.5f * (LK_DECAL_SIDE - 1);
}
LK_INLINE float lk_decal_v(int sample) { return lk_decal_u(sample / LK_DECAL_SIDE); }

LK_INLINE bool lk_decal_has(const lk_decal *decal, int sample) {
    return decal->textures[0][sample] | decal->textures[1][sample];
}

// Where a decal lies in a picture: its centre, and what a step along each of its three axes adds.
typedef struct {
    lk_vec2 centre_px, u_px, v_px, rise_px;
} lk_decal_warp;

LK_INLINE lk_vec2 lk_decal_warp_at(const lk_decal_warp *w, float u, float v, float rise) {
    return (lk_vec2){w->centre_px.x + u * w->u_px.x + v * w->v_px.x + rise * w->rise_px.x,
                     w->centre_px.y + u * w->u_px.y + v * w->v_px.y + rise * w->rise_px.y};
}

// Fills in the textures of `decal`, whose rises are given. `present` says which samples to keep.
void lk_decal_cut(lk_decal *decal, const bool present[LK_DECAL_AREA], const lk_texture_pair *picture,
                  const lk_decal_warp *warp);

// Moves `warp` to the best match within `reach` whole steps, and gives its correlation.
float lk_decal_search(lk_decal_warp *warp, const lk_decal *decal, const lk_texture_pair *picture, int reach);

// Refines a `warp` that is right to about a step, its stretch too. Gives the correlation, from 0 to 1, in
// which the texture that agrees better counts for more. Chance gives about 0.25.
float lk_decal_align(lk_decal_warp *warp, const lk_decal *decal, const lk_texture_pair *picture);
