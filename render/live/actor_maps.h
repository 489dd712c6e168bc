// render/live/actor_maps.h: an actor's maps as layers of bytes, with its UDIM tiles side by side.
#pragma once
#include "core/look.h"
#include "render/live/maps.h"

typedef struct {
    int columns, rows; // of tiles, which lie in the actor's order from the top left
    int side;          // texels along each of the neutral's
    int change_side;   // and along each of an expression's
} lk_tile_grid;

// The largest maps within the limits. The expressions share four times the neutral's texels.
lk_tile_grid lk_tile_grid_fit(const lk_actor *actor, lk_atlas_limits limits);

// The size at which to read maps that are to be `side` texels.
int lk_tile_read_size(int side);

// Where `uv` lies in the layers, from 0 to 1. It is kept within the tile that holds `inside`.
lk_vec2 lk_tile_grid_place(const lk_tile_grid *grid, const lk_actor *actor, lk_vec2 uv, lk_vec2 inside);

// The place of a part's texture among the pictures, or -1.
int lk_part_picture(const lk_actor *actor, int part);

// One expression's files are in memory at a time. The caller frees every set's codes, after a failure too.
LK_MUST_CHECK lk_status lk_actor_maps_make(lk_live_maps *out, const lk_look *look, const lk_tile_grid *grid,
                                           const lk_job *job, lk_error *err);
