// reconstruct/surface/stereo/stereo.h: each camera's depth, from a take's fringe frames.
#pragma once
#include "core/formats/take.h"
#include "core/job.h"
#include "reconstruct/surface/range.h"

// Whether a camera has fringe frames, and how many do.
bool lk_stereo_has_camera(const lk_take *take, int camera);
int lk_stereo_camera_count(const lk_take *take);

// Whether lk_stereo would read this frame of the take.
bool lk_stereo_reads(const lk_take *take, const lk_frame *frame);

// Fills one map for each camera of the rig; that of a camera with no fringe frames stays empty. At least
// two must have them, and the same ones. Fails if the first of those finds next to no match. The caller
// frees the maps, after a failure too.
LK_MUST_CHECK lk_status lk_stereo(lk_range_map *maps, const lk_take *take, bool for_embossing,
                                  const lk_job *job, lk_error *err);
