// reconstruct/actor/bake/canvas.h: a tile's maps, painted a band at a time on the way to their files.
#pragma once
#include "core/geometry/uv.h"
#include "core/image/image.h"
#include "core/job.h"
#include "reconstruct/actor/bake/lanes.h"

typedef struct {
    int tile, top; // a place in the actor's tiles, and the band's first row
    lk_uv_texel *texels;
    lk_image values; // a plane for each lane, holding whatever it last did
} lk_band;

// Fills the planes of the pass's maps. It is called from several threads at once.
typedef lk_status (*lk_band_painter)(const lk_band *band, const void *context, lk_error *err);

typedef struct {
    const lk_actor *actor;
    int expression; // -1 for the neutral
    const lk_bake_pass *pass;
    lk_band_painter paint;
    const void *context;
} lk_canvas;

LK_MUST_CHECK lk_status lk_canvas_paint(const lk_canvas *canvas, int tile, const lk_job *job, lk_error *err);

LK_MUST_CHECK lk_status lk_canvas_path(char out[PATH_MAX], const lk_actor *actor, int expression,
                                       lk_baked map, int tile, lk_error *err);

LK_INLINE void lk_band_set(const lk_band *band, size_t index, const lk_lanes *values) {
    for (int k = 0; k < LK_LANES; k++) lk_image_plane(&band->values, k)[index] = (*values)[k];
}
