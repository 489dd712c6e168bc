// reconstruct/maps/gradient/pixels.h: the pass over every pixel that separates a camera's frames and fits its
// reflectance and normals, a tile at a time.
#pragma once
#include "reconstruct/maps/gradient/retouch.h"
#include "reconstruct/maps/gradient/transport.h"
#include "reconstruct/maps/maps.h"

typedef struct {
    const lk_frames *frames;
    const lk_conditions *conditions;
    const lk_separation *separation;
    const lk_sites *sites;
    const lk_image *transport;
    const lk_loan *loan;
    const lk_retouch *retouch;
} lk_pixel_inputs;

// Specular light, red, green and blue give two channels each, and the last says where the first is sound.
enum { LK_SAMPLE_CHANNELS = 9 };

// Zeroed images, for what needs its neighbours before it is finished. All but the last have the camera's
// size.
typedef struct {
    lk_image tilts; // the tilt (tilt.h) that the specular light measures, then the diffuse light's
    // Positive where the subject shows and enough frames are unclipped, and 1 unless dark or partly clipped.
    lk_image measured;
    lk_image specular; // the strength, then how far to trust it; empty if the frames give none
    lk_image samples;  // the tilts of square blocks of pixels; it may be empty
    int sample_step;   // their side, which divides a tile's
} lk_pixel_outputs;

// The albedo, the flat-lit picture, the single scatter and the diffuse normals go straight to `sink`.
LK_MUST_CHECK lk_status lk_pixels_solve(const lk_pixel_outputs *out, const lk_maps_sink *sink,
                                        const lk_pixel_inputs *in, const lk_job *job, lk_error *err);
