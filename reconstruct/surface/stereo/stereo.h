// reconstruct/surface/stereo/stereo.h: each camera's depth, from matching it with its neighbours.
#pragma once
#include "reconstruct/surface/range.h"
#include "reconstruct/surface/stereo/patterns.h"

typedef enum {
    LK_STEREO_ROUGH,         // a first look: small, and forgiving of a poor calibration
    LK_STEREO_FOR_EMBOSSING, // normals will supply the detail
    LK_STEREO_ALONE,
} lk_stereo_purpose;

// Fills one map for each camera of the rig; that of a camera outside `patterns`, or with no neighbour, stays
// empty. Finding next to no match is a failure with fringes; without them it leaves every map empty.
// The caller frees the maps, after a failure too.
LK_MUST_CHECK lk_status lk_stereo(lk_range_map *maps, const lk_take *take, const lk_patterns *patterns,
                                  lk_stereo_purpose purpose, const lk_job *job, lk_error *err);

// The first of `count` maps that is not empty, or -1.
int lk_first_with_depth(const lk_range_map *maps, int count);
