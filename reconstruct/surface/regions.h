// reconstruct/surface/regions.h: tidies a depth map by its connected regions. 0 is unknown throughout,
// and `step_limit` is the share of their depth by which neighbours on one surface may differ.
#pragma once
#include "core/image/image.h"
#include "core/job.h"

// Removes surfaces too small to be more than scraps, or too poorly measured if each depth's `weight` (an
// inverse variance, or NULL) is given. With `focal_px` above 0 it removes the background too: surfaces that
// stand further behind the nearest large one than the picture is long.
LK_MUST_CHECK lk_status lk_depth_drop_scraps(const lk_image *depth_mm, const lk_image *weight,
                                             float step_limit, float focal_px, lk_error *err);

// Fills small enclosed holes smoothly, unless that would bridge a step.
LK_MUST_CHECK lk_status lk_depth_fill_holes(const lk_image *depth_mm, float step_limit, const lk_job *job,
                                            lk_error *err);

// Pares away a ragged outline, and the rim where a surface turns almost edge on.
LK_MUST_CHECK lk_status lk_depth_trim(const lk_image *depth_mm, float step_limit, const lk_job *job,
                                      lk_error *err);

// Replaces each pixel with the median of it and its eight neighbours, unknown ones counting as nearest.
// That mends lone wrong matches and lone gaps, and leaves steps sharp.
LK_MUST_CHECK lk_status lk_depth_median(const lk_image *depth_mm, const lk_job *job, lk_error *err);
