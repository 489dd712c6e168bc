// render/live/codes.h: skin at a texel, as the bytes of the layers that maps.h describes.
#pragma once
#include "render/live/maps.h"

enum { LK_CODE_OF_ZERO = 128 }; // in a layer with a sign, and wherever no chart lies

typedef struct {
    lk_vec3 albedo;
    float specular, roughness;
    lk_vec3 normals[4], own; // the specular one, and red's, green's and blue's; the mesh's
} lk_skin_texel;

LK_INLINE float lk_code_signed(float value) { return LK_CODE_OF_ZERO + 127 * value; }
LK_INLINE float lk_code_root(float value) { return sqrtf(lk_clamp(value, 0, 1)); }

LK_INLINE void lk_code_vector(float *codes, lk_vec3 vector) {
    codes[0] = lk_code_signed(vector.x), codes[1] = lk_code_signed(vector.y);
    codes[2] = lk_code_signed(vector.z);
}

LK_INLINE void lk_code_skin(float fine[LK_FINE_LAYERS], float soft[LK_SOFT_LAYERS], const lk_live_maps *maps,
                            const lk_skin_texel *skin) {
    const float red = lk_code_root(skin->albedo.x / maps->most_albedo),
                green = lk_code_root(skin->albedo.y / maps->most_albedo),
                blue = lk_code_root(skin->albedo.z / maps->most_albedo);
    const float brightness = (red + green + blue) / 3;
    fine[LK_FINE_BRIGHTNESS] = 255 * brightness;
    lk_code_vector(&fine[LK_FINE_SPECULAR_NORMAL], skin->normals[0]);
    lk_code_vector(&fine[LK_FINE_GREEN_NORMAL], skin->normals[2]);
    lk_code_vector(&fine[LK_FINE_MESH_NORMAL], lk_sub(skin->own, skin->normals[0]));
    soft[LK_SOFT_RED] = lk_code_signed(red - brightness);
    soft[LK_SOFT_BLUE] = lk_code_signed(blue - brightness);
    soft[LK_SOFT_SPECULAR] = 255 * lk_code_root(skin->specular / maps->most_specular);
    soft[LK_SOFT_ROUGHNESS] = 255 * lk_code_root(skin->roughness);
    lk_code_vector(&soft[LK_SOFT_RED_NORMAL], skin->normals[1]);
    lk_code_vector(&soft[LK_SOFT_BLUE_NORMAL], lk_sub(skin->normals[3], skin->normals[2]));
}

// One texel of each layer, from its code times `scale`.
LK_INLINE void lk_layers_store(const lk_layers *layers, int x, int y, const float *codes, float scale) {
    const size_t area = (size_t)layers->width * (size_t)layers->height;
    uint8_t *out = layers->codes + (size_t)y * (size_t)layers->width + (size_t)x;
    for (int layer = 0; layer < layers->count; layer++)
        out[(size_t)layer * area] = (uint8_t)(lk_clamp(codes[layer] * scale, 0, 255) + 0.5f);
}

// Filled with LK_CODE_OF_ZERO. A texel spans `bin` of the atlas's each way, which is 1 or 2.
LK_MUST_CHECK lk_status lk_layers_create(lk_layers *out, int width, int height, int bin, int count,
                                         lk_error *err);

// The bin of the soft layers in an atlas of this size.
static inline int lk_soft_bin(int width, int height) { return (double)width * height > 2 << 20 ? 2 : 1; }
