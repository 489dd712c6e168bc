// reconstruct/surface/stereo/refine.h: takes stereo matches to a small fraction of a pixel.
#pragma once
#include "reconstruct/surface/range.h"
#include "reconstruct/surface/stereo/signature.h"

typedef struct {
    const lk_signatures *signatures;
    const lk_range_map *range; // says what this camera sees; it need only be rough
} lk_stereo_partner;

// One Gauss-Newton step from `map`'s depth for each pixel by itself, against every partner that sees the
// point. Fills the map's measurement and weight, with weight 0 where no partner bears the match out.
LK_MUST_CHECK lk_status lk_stereo_refine(const lk_range_map *map, const lk_signatures *own,
                                         const lk_stereo_partner *partners, int partner_count,
                                         const lk_job *job, lk_error *err);
