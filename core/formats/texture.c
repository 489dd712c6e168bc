#include "core/formats/texture.h"

#include "core/formats/texture_spot.h"
#include "core/geometry/uv.h"
#include "core/memory.h"

#include <assert.h>
#include <string.h>

enum { SIDE = LK_TEXTURE_BLOCK };

// Smaller values are stored as 0, and larger ones are clamped.
#define LEAST_VALUE 1e-12f
#define GREATEST_VALUE 1e12f

LK_INLINE lk_texture_block **block_at(const lk_texture *texture, int tile, int x, int y) {
    const int across = texture->blocks_across;
    return texture->blocks + (tile * across + (int)((unsigned)y / SIDE)) * across + (unsigned)x / SIDE;
}

lk_status lk_texture_create(lk_texture *out, int size, int channels, const int *tiles, int tile_count,
                            lk_error *err) {
    assert(size > 0 && size <= LK_TEXTURE_MAX_SIZE && !(size & (size - 1)));
    assert(tile_count <= LK_TEXTURE_MAX_TILES && (channels == 1 || channels == 3));
    *out = (lk_texture){size, channels, tile_count, .blocks_across = (size + SIDE - 1) / SIDE};
    for (int i = 0; i < tile_count; i++) out->tiles[i] = tiles[i];
    const lk_status status =
        LK_ALLOCATE(out->blocks, tile_count * out->blocks_across * out->blocks_across, err);
    if (status) *out = (lk_texture){0};
    return status;
}

void lk_texture_free(lk_texture *texture) {
    for (int i = 0; i < texture->tile_count * texture->blocks_across * texture->blocks_across; i++)
        free(texture->blocks[i]);
    free(texture->blocks);
    *texture = (lk_texture){0};
}

static int find_tile(const lk_texture *texture, lk_vec2 uv) {
    const int number = lk_uv_tile(uv);
    for (int i = 0; i < texture->tile_count; i++)
        if (texture->tiles[i] == number) return i;
    return -1;
}

LK_INLINE lk_vec3 texel_at(const lk_texture *texture, int tile, int x, int y) {
    const lk_texture_block *block = *block_at(texture, tile, x, y);
    if (!block) return (lk_vec3){0};
    const int16_t *codes =
        block->codes + (ptrdiff_t)((y & (SIDE - 1)) * SIDE + (x & (SIDE - 1))) * texture->channels;
    const ptrdiff_t next = texture->channels / 3;
    return lk_scale((lk_vec3){codes[0], codes[next], codes[2 * next]}, block->step);
}

lk_texture_spot lk_texture_locate(const lk_texture *texture, lk_vec2 uv) {
    const int tile = find_tile(texture, uv);
    if (tile < 0) return (lk_texture_spot){.uv = uv};
    const lk_vec2 at = lk_uv_texel_position(uv, texture->tiles[tile], texture->size);
    const int left = (int)at.x, top = (int)at.y, x = left % SIDE, y = top % SIDE,
              last = lk_min_int(SIDE, texture->size) - 1;
    if (at.x < 0 || at.y < 0 || x == last || y == last) return (lk_texture_spot){.uv = uv};
    const float across = at.x - (float)left, down = at.y - (float)top;
    return (lk_texture_spot){
        uv,
        texture->size,
        block_at(texture, tile, left, top) - texture->blocks,
        y * SIDE + x,
        {(1 - down) * (1 - across), (1 - down) * across, down * (1 - across), down * across}};
}

static lk_vec3 across_blocks(const lk_texture *texture, lk_vec2 uv) {
    int tile = find_tile(texture, uv);
    // A mesh may touch its tile's edges, and rounding may carry a point just past them.
    for (int k = 0; tile < 0 && k < 4; k++)
        tile =
            find_tile(texture, (lk_vec2){uv.x + (k & 1 ? 1e-5f : -1e-5f), uv.y + (k & 2 ? 1e-5f : -1e-5f)});
    if (tile < 0) return (lk_vec3){0};
    const int last = texture->size - 1;
    const lk_vec2 at = lk_uv_texel_position(uv, texture->tiles[tile], texture->size);
    const float x = lk_clamp(at.x, 0, (float)last), y = lk_clamp(at.y, 0, (float)last);
    const int left = (int)x, top = (int)y, right = lk_min_int(left + 1, last),
              bottom = lk_min_int(top + 1, last);
    const float share = x - (float)left;
    return lk_lerp(
        lk_lerp(texel_at(texture, tile, left, top), texel_at(texture, tile, right, top), share),
        lk_lerp(texel_at(texture, tile, left, bottom), texel_at(texture, tile, right, bottom), share),
        y - (float)top);
}

lk_vec3 lk_texture_sample(const lk_texture *texture, lk_vec2 uv) {
    const lk_texture_spot spot = lk_texture_locate(texture, uv);
    return spot.size ? lk_texture_within(texture, &spot) : across_blocks(texture, uv);
}

LK_KERNEL static float texture_largest(const lk_image *pixels, lk_rect area) {
    float largest[SIDE] = {0}, overall = 0;
    for (int c = 0; c < pixels->channels; c++)
        for (int y = 0; y < area.height; y++) {
            const float *row = lk_image_row(pixels, c, area.y + y) + area.x;
#pragma omp simd
            for (int x = 0; x < area.width; x++) largest[x] = lk_max(fabsf(row[x]), largest[x]);
        }
    for (int x = 0; x < SIDE; x++) overall = lk_max(largest[x], overall);
    return overall;
}

// NaN becomes 0.
LK_INLINE int16_t code_of(float steps) {
    return (int16_t)(int)copysignf(lk_min(lk_max(fabsf(steps), 0), INT16_MAX) + 0.5f, steps);
}

LK_KERNEL static void texture_encode(lk_texture_block *out, const lk_image *pixels, lk_rect area) {
    const float scale = 1 / out->step;
    const size_t plane = lk_image_area(pixels);
    for (int y = 0; y < area.height; y++) {
        const float *row = lk_image_row(pixels, 0, area.y + y) + area.x;
        int16_t *codes = out->codes + (ptrdiff_t)y * SIDE * pixels->channels;
        if (pixels->channels == 1)
            for (int x = 0; x < area.width; x++) codes[x] = code_of(row[x] * scale);
        else
            for (size_t x = 0; x < (size_t)area.width; x++)
                for (size_t c = 0; c < 3; c++) codes[3 * x + c] = code_of(row[c * plane + x] * scale);
    }
}

lk_status lk_texture_store(const lk_texture *texture, int tile, int x, int y, const lk_image *pixels,
                           lk_error *err) {
    assert(!(x % SIDE) && !(y % SIDE) && pixels->channels == texture->channels);
    const size_t bytes = sizeof(lk_texture_block) + sizeof(int16_t) * SIDE * SIDE * (size_t)texture->channels;
    for (int top = 0; top < pixels->height; top += SIDE)
        for (int left = 0; left < pixels->width; left += SIDE) {
            const lk_rect area = {left, top, lk_min_int(SIDE, pixels->width - left),
                                  lk_min_int(SIDE, pixels->height - top)};
            const float largest = lk_min(texture_largest(pixels, area), GREATEST_VALUE);
            lk_texture_block **block = block_at(texture, tile, x + left, y + top);
            free(*block);
            *block = NULL;
            if (largest < LEAST_VALUE) continue;
            if (!(*block = lk_allocate(1, bytes, err))) return LK_NO_MEMORY;
            // A power of two, so that what is written and read again is unchanged.
            (*block)->step = ldexpf(1, ilogbf(largest) - 14);
            texture_encode(*block, pixels, area);
        }
    return LK_OK;
}

LK_INLINE void decode_triples(float *out, size_t plane, const int16_t *codes, float step, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        out[i] = (float)codes[3 * i] * step;
        out[plane + i] = (float)codes[3 * i + 1] * step;
        out[2 * plane + i] = (float)codes[3 * i + 2] * step;
    }
}

LK_KERNEL static void texture_decode_row(float *restrict out, size_t plane, const lk_texture *texture,
                                         int tile, int left, int y, int width) {
    const int channels = texture->channels;
    for (int x = left; x < left + width;) {
        const size_t count = (size_t)lk_min_int(SIDE - x % SIDE, left + width - x);
        const lk_texture_block *block = *block_at(texture, tile, x, y);
        const int16_t *codes =
            block ? block->codes + (ptrdiff_t)(y % SIDE * SIDE + x % SIDE) * channels : NULL;
        if (!block)
            for (int c = 0; c < channels; c++) memset(out + (size_t)c * plane, 0, count * sizeof *out);
        else if (channels == 1)
            for (size_t i = 0; i < count; i++) out[i] = (float)codes[i] * block->step;
        else if (count == SIDE) // as a constant, it is one vector's worth
            decode_triples(out, plane, codes, block->step, SIDE);
        else
            decode_triples(out, plane, codes, block->step, count);
        out += count, x += (int)count;
    }
}

void lk_texture_fetch(const lk_image *out, const lk_texture *texture, int tile, int x, int y) {
    assert(out->channels == texture->channels);
    for (int row = 0; row < out->height; row++)
        texture_decode_row(lk_image_row(out, 0, row), lk_image_area(out), texture, tile, x, y + row,
                           out->width);
}

void lk_texture_fetch_round(const lk_image *out, const lk_texture *texture, int tile, int top, int apron) {
    const int last = texture->size - 1;
    for (int y = 0; y < out->height; y++) {
        float *row = lk_image_row(out, 0, y) + apron;
        lk_texture_fetch(&(lk_image){texture->size, 1, 1, row}, texture, tile, 0,
                         lk_clamp_int(top + y - apron, 0, last));
        for (int x = 1; x <= apron; x++) row[-x] = row[0], row[last + x] = row[last];
    }
}

lk_status lk_texture_tile(lk_image *out, const lk_texture *texture, int tile, lk_error *err) {
    const lk_status status = lk_image_create(out, texture->size, texture->size, texture->channels, err);
    if (!status) lk_texture_fetch(out, texture, tile, 0, 0);
    return status;
}

lk_status lk_texture_add(lk_texture *out, const lk_texture *a, const lk_texture *b, float share_of_b,
                         const lk_job *job, lk_error *err) {
    assert(a->size == b->size && a->channels == b->channels && a->tile_count == b->tile_count);
    lk_status status = lk_texture_create(out, a->size, a->channels, a->tiles, a->tile_count, err);
    const int across = out->blocks_across, side = lk_min_int(SIDE, a->size);
#pragma omp parallel for schedule(dynamic, 64) num_threads(lk_job_threads(job))
    for (int i = 0; i < out->tile_count * across * across; i++) {
        if (!a->blocks[i] && !b->blocks[i]) continue;
        const int tile = i / (across * across), x = i % across * SIDE, y = i / across % across * SIDE;
        float sum[3 * SIDE * SIDE], more[3 * SIDE * SIDE];
        lk_texture_fetch(&(lk_image){side, side, a->channels, sum}, a, tile, x, y);
        lk_texture_fetch(&(lk_image){side, side, a->channels, more}, b, tile, x, y);
        for (int k = 0; k < side * side * a->channels; k++) sum[k] += share_of_b * more[k];
        lk_error own;
        const lk_status outcome =
            lk_texture_store(out, tile, x, y, &(lk_image){side, side, a->channels, sum}, &own);
        lk_keep_failure(&status, err, outcome, &own);
    }
    if (status) lk_texture_free(out);
    return status;
}
