// reconstruct/maps/gradient/pixels.h: the pass over every pixel that separates a camera's frames and fits its
// reflectance and normals, a tile at a time.
#pragma once
#include "reconstruct/maps/gradient/transport.h"
#include "reconstruct/maps/maps.h"

typedef struct {
    const lk_frames *frames;
    const lk_conditions *conditions;
    const lk_separation *separation;
    const lk_sites *sites;
    const lk_transport *transport;
} lk_pixel_inputs;

// Zeroed images of the camera's size, for what needs its neighbours before it is finished.
typedef struct {
    lk_image tilts;    // the tilt (tilt.h) that the specular light measures, then the diffuse light's
    lk_image measured; // 1 where the subject shows and enough frames are unclipped
    lk_image specular; // the strength, then how far to trust it; empty if the frames give none
} lk_pixel_outputs;

// The albedo, the flat-lit picture and the diffuse normals go straight to `sink`.
LK_MUST_CHECK lk_status lk_pixels_solve(const lk_pixel_outputs *out, const lk_maps_sink *sink,
                                        const lk_pixel_inputs *in, const lk_job *job, lk_error *err);
