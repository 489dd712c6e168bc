// core/formats/texture_spot.h: several maps of one set of tiles, sampled at one place, which is found only
// once.
#pragma once
#include "core/formats/texture.h"

#include <stddef.h>

typedef struct {
    lk_vec2 uv;
    int size; // of the maps that the rest serves for; 0 unless its four texels lie in one block
    ptrdiff_t block, texel;
    float weights[4];
} lk_texture_spot;

lk_texture_spot lk_texture_locate(const lk_texture *texture, lk_vec2 uv);

// For a map of the spot's size.
LK_INLINE lk_vec3 lk_texture_within(const lk_texture *texture, const lk_texture_spot *spot) {
    const lk_texture_block *block = texture->blocks[spot->block];
    if (!block) return (lk_vec3){0};
    const int16_t *a = block->codes + spot->texel * texture->channels,
                  *b = a + (ptrdiff_t)LK_TEXTURE_BLOCK * texture->channels;
    const float *w = spot->weights;
#define BLEND(at, next)                                                                                      \
    (w[0] * (float)a[at] + w[1] * (float)a[next] + w[2] * (float)b[at] + w[3] * (float)b[next])
    if (texture->channels == 3)
        return lk_scale((lk_vec3){BLEND(0, 3), BLEND(1, 4), BLEND(2, 5)}, block->step);
    return lk_scale((lk_vec3){1, 1, 1}, BLEND(0, 1) * block->step);
#undef BLEND
}

// As lk_texture_sample, of any map with the same tiles.
LK_INLINE lk_vec3 lk_texture_at(const lk_texture *texture, const lk_texture_spot *spot) {
    return spot->size && texture->size == spot->size ? lk_texture_within(texture, spot)
                                                     : lk_texture_sample(texture, spot->uv);
}
