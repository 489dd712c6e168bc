// reconstruct/maps/pixels.h: the pass over every pixel that separates a camera's frames and fits its
// reflectance and normals, a tile at a time.
#pragma once
#include "reconstruct/maps/maps.h"
#include "reconstruct/maps/transport.h"

typedef struct {
    const lk_frames *frames;
    const lk_conditions *conditions;
    const lk_separation *separation;
    const lk_sites *sites;
    const lk_transport *transport;
} lk_pixel_inputs;

// Into zeroed images of the camera's size; those of `maps` that are empty are skipped. `tilts` gets the
// tilt (tilt.h) that the specular light measures, then that of the sharper colours of diffuse light.
// The specular map gets a second channel, which says how far to trust it.
// `measured` gets 1 where the subject shows and enough frames are unclipped.
LK_MUST_CHECK lk_status lk_pixels_solve(const lk_maps *maps, const lk_image *tilts, const lk_image *measured,
                                        const lk_pixel_inputs *inputs, const lk_job *job, lk_error *err);
