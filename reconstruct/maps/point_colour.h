// reconstruct/maps/point_colour.h: with shape and gloss fitted in grey, the diffuse light of each colour.
#pragma once
#include "reconstruct/maps/point_fit.h"

// What a lk_point_reading leaves out.
typedef struct {
    float rgb[3][LK_LANES];     // on the scale of its grey
    float irradiance[LK_LANES]; // from the light, head on
} lk_colour_reading;

// In the camera's own red, green and blue.
typedef struct {
    float albedo[3][LK_LANES];
    float seen[3][LK_LANES]; // the albedo as these lights showed it, cast shadows and bounced light included
    lk_lane_vectors normal[3];
} lk_point_colours;

// `white` is the colour of gloss whose grey is 1.
void lk_point_colours_solve(lk_point_colours *out, const lk_point_fit *fit, const lk_point_pixels *pixels,
                            const lk_colour_reading *colours, const float white[3],
                            lk_point_material material);
