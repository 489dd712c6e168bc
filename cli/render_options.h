// cli/render_options.h: the command line of likeness render.
#pragma once
#include "cli/farm_options.h"
#include "cli/studio/render.h"

// A number that is below 0 was not given, and leaves what the scene says.
typedef struct {
    lk_staging_options staging;
    lk_render_order order;
    bool numbered; // the name has a place for a frame's number
    int width, height, first_frame, last_frame;
    int shading, filter, least_samples, most_samples, time_samples, bounces, seed, show_probe;
    float noise;
    bool no_shadows, no_caustics, instant, display_given, all_passes;
    bool shutter_given;
    float shutter[2];
    int stereo, packing; // 0 for off and 1 for on; an lk_packing
    bool toe_in;
    float separation_mm, zero_parallax_mm;
    lk_farm_options farm;
    int chunk;      // frames in each of its jobs; 0 if not given
    lk_words again; // the command line, but for the frames and the farm
} lk_render_request;

// Wrong usage exits. The caller frees both lists of words.
void lk_render_request_parse(lk_render_request *out, lk_command *command, int argc, char **argv);
