// cli/studio/render.h: a staged scene to finished files, frame by frame.
#pragma once
#include "render/output/names.h"
#include "render/scene/staging.h"

typedef struct {
    const char *name;         // as in render/output/names.h
    lk_frame_options options; // `stereo` is taken from the staging
    int frame_step;           // 1 for every frame
    const char *version;      // the program's; needed only for numbered frames
} lk_render_order;

// It is kept up to date, for a job's progress to read, and holds what was done before a failure.
typedef struct {
    int frame_count, rendered_count, kept_count;
    double seconds_left; // 0 while there is no telling
    // Of the last frame that was reached:
    lk_frame_files files;
    int width, height;                     // of one eye
    float separation_mm, zero_parallax_mm; // 0 without stereo
    double mean_samples;                   // for a pixel, over the frames that were rendered
} lk_render_outcome;

// Renders the staging's frames; or only the first, if the name has no place for a number. A numbered frame is
// kept if its files are there and were made from just the same. Nothing is rendered unless every file may be
// written.
LK_MUST_CHECK lk_status lk_render_frames(lk_render_outcome *out, lk_staging *staging,
                                         const lk_render_order *order, const lk_job *job, lk_error *err);

// What a range of frames would cost.
typedef struct {
    int frame_count;
    double loading_s, frame_s; // of CPU; the latter if every pixel took the most samples
    double memory_bytes;
} lk_render_trial;

// Checks the files as lk_render_frames does, and renders one eye of the middle frame with one sample, writing
// nothing. It takes all that the process has used so far for the cost of loading.
LK_MUST_CHECK lk_status lk_render_try(lk_render_trial *out, lk_staging *staging, const lk_render_order *order,
                                      const lk_job *job, lk_error *err);

// How many of the frames lack a file.
LK_MUST_CHECK lk_status lk_render_count_missing(int *out, lk_staging *staging, const lk_render_order *order,
                                                const lk_job *job, lk_error *err);
