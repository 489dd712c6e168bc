// reconstruct/maps/gradient/spectra.h: how much true detail two measurements of a surface's slopes share, at
// each frequency. A surface's slopes have no curl, so what lies across a wave vector is pure error, and what
// lies along it is signal plus as much error again.
#pragma once
#include "core/image/image.h"

enum { LK_SPECTRA_PATCH = 48, LK_SPECTRA_AREA = LK_SPECTRA_PATCH * LK_SPECTRA_PATCH };

// Cross spectra, by frequency and pair of sources, summed over square patches.
typedef struct {
    int patches;
    double along[LK_SPECTRA_AREA][2][2], across[LK_SPECTRA_AREA][2][2];
} lk_spectra;

// In radians a pixel.
lk_vec2 lk_spectra_frequency(int index);

// `tilts` has two channels (tilt.h) for each source. Compares source 0 with source `second`, over about
// `patches` patches that face the camera and lie where `measured` is positive.
LK_MUST_CHECK lk_status lk_spectra_measure(lk_spectra *out, const lk_image *tilts, int second,
                                           const lk_image *measured, int patches, lk_error *err);
