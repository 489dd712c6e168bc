// calib/targets/corner.h: measures a saddle by fitting a model of it to the photograph's own samples.
//
// The model is two straight, blurred edges that cross. Whatever it leaves out of a real corner (the shape of
// the blur, a tone curve, spread ink, clipping) is the same on opposite sides of the centre, so does not
// move it. Uneven light and glare are not, so they are in the model.
#pragma once
#include "core/geometry/vector2.h"
#include "core/image/photo.h"

typedef struct {
    lk_vec2 at_px;
    // From the corner along each edge, as far as both ways are free of other edges. The second is clockwise
    // of the first. Zero: there is no guess.
    lk_vec2 arms_px[2];
    float clear;    // the share of the arms' parallelogram that is free beside the edges
    float doubt_px; // how far at_px may be out
    bool black;     // the field between the two arms
} lk_corner_guess;

typedef struct {
    double at_px[2];
    float angle_rad[2]; // of each edge
    float width_px[2];  // from each edge to where its blur ends: three standard deviations
    float sigma_px;     // the standard error of each coordinate
    float misfit;       // the residuals' root mean square, over the step from black to white
    // The mean square distance along each edge of the samples that placed it. An edge that bends by
    // `c * distance^2` is found `c * lever_px2` too far that way.
    float lever_px2[2];
} lk_corner;

// Room for one fit at a time.
enum { LK_CORNER_MAX_SAMPLES = 12288 };
typedef struct {
    int count;
    double centre_px[2];
    // Positions are from the centre. Weights are square roots, and 0 from `count` up to a multiple of 16.
    float x[LK_CORNER_MAX_SAMPLES], y[LK_CORNER_MAX_SAMPLES], value[LK_CORNER_MAX_SAMPLES],
        weight[LK_CORNER_MAX_SAMPLES];
    int columns[LK_CORNER_MAX_SAMPLES];
} lk_corner_samples;

// Fits one channel, from `start` if that is not NULL. False if there is no such corner near the guess.
bool lk_corner_fit(lk_corner *out, lk_corner_samples *scratch, const lk_photo *photo, int channel,
                   const lk_corner_guess *guess, const lk_corner *start);
