// reconstruct/maps/maps.h: what one camera's photometric frames say about the surface.
#pragma once
#include "core/image/image.h"

// Each lies on the camera's pixel grid, is 0 where unmeasured, and is empty if the take cannot give it.
// Normals are unit vectors in the stage frame.
typedef struct {
    lk_image flat;              // linear sRGB: the diffuse light with every light on, shadows included
    lk_image albedo;            // linear sRGB
    lk_image specular;          // one channel: reflectance at normal incidence
    lk_image normal;            // the best estimate of the surface's own
    lk_image diffuse_normal[3]; // as red, green and blue light measure it
    lk_image roughness;         // one channel: GGX alpha
    lk_image single_scatter;    // linear sRGB: the albedo of the light that is scattered only once
    lk_image confidence;        // one channel, 0 to 1: how well the pixel was measured
} lk_maps;

// Takes maps a band of rows at a time, from the top down, so that they need never be whole in memory.
// `rows` begins at row `top`; its empty maps are passed over.
typedef struct {
    lk_status (*put)(void *context, const lk_maps *rows, int top, lk_error *err);
    void *context;
} lk_maps_sink;

static inline void lk_maps_free(lk_maps *maps) {
    lk_image_free(&maps->flat);
    lk_image_free(&maps->albedo);
    lk_image_free(&maps->specular);
    lk_image_free(&maps->normal);
    for (int c = 0; c < 3; c++) lk_image_free(&maps->diffuse_normal[c]);
    lk_image_free(&maps->roughness);
    lk_image_free(&maps->single_scatter);
    lk_image_free(&maps->confidence);
}
