// reconstruct/maps/gradient/quality.h: how well each part of a view was measured, for weighing it against
// other views and for the confidence map.
#pragma once
#include "reconstruct/maps/gradient/pixels.h"

// The channels of a view's quality. Each runs from just above 0 to 1.
enum {
    LK_QUALITY_WEIGHT,     // of its normals against another view's: by their sharpness and the separation
    LK_QUALITY_CONFIDENCE, // low where soft for this view, grazing, shadowed or beyond the stereo shape
    LK_QUALITY_CHANNELS,
};

// Makes the quality on the sites' grid. The caller frees it, after a failure too.
LK_MUST_CHECK lk_status lk_quality_measure(lk_image *out, const lk_pixel_inputs *in,
                                           const lk_pixel_outputs *pixels, const lk_job *job, lk_error *err);

// Sends the confidence map to `sink`, with the map of `roughness` (on the sites' grid; it may be empty), and
// then multiplies `measured` by the quality's weight.
LK_MUST_CHECK lk_status lk_quality_apply(const lk_maps_sink *sink, const lk_image *measured,
                                         const lk_image *quality, const lk_image *roughness, int bin,
                                         const lk_job *job, lk_error *err);
