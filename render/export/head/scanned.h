// render/export/head/scanned.h: a scan as an actor with no shapes: decimated, charted and baked.
#pragma once
#include "core/actor.h"
#include "core/formats/texture.h"
#include "core/geometry/tangents.h"
#include "render/live/maps.h"

// Zeroed, it is empty. The caller frees `spots`.
typedef struct {
    int width, height; // of the top left of the maps, which the charts take up
    lk_texel_spot *spots;
} lk_scan_texels;

// Its map size gives about a texel to each of the scan's vertices. The caller releases both outputs, after a
// failure too.
LK_MUST_CHECK lk_status lk_scan_as_actor(lk_actor *out, lk_scan_texels *texels, const lk_asset *asset,
                                         const lk_scan *scan, size_t budget, int most_map_size,
                                         const lk_job *job, lk_error *err);

// Any map but the flat-lit photograph and the occlusion. The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_scan_map(lk_texture *out, lk_baked map, const lk_actor *actor,
                                    const lk_tangent_space *space, const lk_scan_texels *texels,
                                    const lk_asset *asset, const lk_job *job, lk_error *err);
