// reconstruct/maps/warp.h: resamples a frame through its shift field, a tile at a time.
#pragma once
#include "reconstruct/maps/adjustments.h"

typedef struct {
    int width, height;
    void (*read)(lk_tile *out, const void *context,
                 lk_rect rect); // any rectangle up to a tile, within the picture
    const void *context;
} lk_tile_source;

// Bicubic. A pixel that has left the picture takes the edge's value, and counts as clipped.
void lk_warp_tile(lk_tile *out, const lk_tile_source *source, const lk_image *shift_px, lk_rect rect);
