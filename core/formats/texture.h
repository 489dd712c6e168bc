// core/formats/texture.h: one map over all its UDIM tiles, held compactly, and its EXR files.
#pragma once
#include "core/image/write.h"
#include "core/job.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    LK_TEXTURE_BLOCK = 32, // texels along a block's side
    LK_TEXTURE_MAX_TILES = 100,
    LK_TEXTURE_MAX_SIZE = 8192,
};

// A value is its code times `step`, which gives the block's largest value 15 bits.
typedef struct {
    float step;
    int16_t codes[]; // by row, then column, then channel
} lk_texture_block;

// Square tiles of one size, with rows from the top. Zeroed, it is empty, safe to free, and 0 everywhere.
typedef struct {
    int size, channels;                          // 1 or 3
    int tile_count, tiles[LK_TEXTURE_MAX_TILES]; // by UDIM number
    int blocks_across;
    lk_texture_block **blocks; // by tile, row and column; NULL where every value is 0
} lk_texture;

// All 0. `size` is a power of two. After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_texture_create(lk_texture *out, int size, int channels, const int *tiles,
                                          int tile_count, lk_error *err);
void lk_texture_free(lk_texture *texture);

// Bilinear, with each tile's edge repeated, and 0 outside the tiles. One channel stands for all three. `uv`
// is as in OBJ. Safe from several threads.
lk_vec3 lk_texture_sample(const lk_texture *texture, lk_vec2 uv);

// In what follows, `tile` is a place in `tiles`, and pictures have the texture's channels.

// Stores `pixels` with its top left at (x, y), which is a block's corner, and 0 in the rest of the blocks
// that it touches. Threads may store different blocks at once.
LK_MUST_CHECK lk_status lk_texture_store(const lk_texture *texture, int tile, int x, int y,
                                         const lk_image *pixels, lk_error *err);

// Fills `out`, which the caller has created, from (x, y) on. It lies within the tile.
void lk_texture_fetch(const lk_image *out, const lk_texture *texture, int tile, int x, int y);

// Whole rows of one channel from `top` on, with `apron` more texels all round, where the tile's edge repeats.
void lk_texture_fetch_round(const lk_image *out, const lk_texture *texture, int tile, int top, int apron);

LK_MUST_CHECK lk_status lk_texture_tile(lk_image *out, const lk_texture *texture, int tile, lk_error *err);

// `a` plus `share_of_b` times `b`, which has the same size, channels and tiles. After a failure `out` is
// empty.
LK_MUST_CHECK lk_status lk_texture_add(lk_texture *out, const lk_texture *a, const lk_texture *b,
                                       float share_of_b, const lk_job *job, lk_error *err);

// STEM.exr if 1001 is the only tile, and otherwise STEM.1001.exr and so on.
LK_MUST_CHECK lk_status lk_texture_path(char out[PATH_MAX], const char *stem, const int *tiles,
                                        int tile_count, int tile, lk_error *err);

// Halves the size until it is no more than `most_size`, by taking means; 0 keeps it. After a failure `out` is
// empty.
LK_MUST_CHECK lk_status lk_texture_read(lk_texture *out, const char *stem, const int *tiles, int tile_count,
                                        int most_size, const lk_job *job, lk_error *err);

// As half floats, or as 32-bit floats if `wide`. Makes the stem's folder.
LK_MUST_CHECK lk_status lk_texture_write(const char *stem, const lk_texture *texture, bool wide,
                                         const lk_job *job, lk_error *err);

// The same for one tile's file, whose rows the caller appends.
LK_MUST_CHECK lk_status lk_texture_writer_open(lk_exr_writer **out, const char *path, int size, int channels,
                                               bool wide, lk_error *err);
