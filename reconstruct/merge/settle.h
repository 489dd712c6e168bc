// reconstruct/merge/settle.h: the rigid motion that lays a scan best on those already placed.
#pragma once
#include "reconstruct/merge/member.h"

// A point of the moving scan, in its own frame, and where its texture lies in the placed scans'.
typedef struct {
    lk_vec3 own_mm, normal, placed_mm;
    float weight;
} lk_texture_match;

// Improves a guess by shape alone, on a few samples. Gives the share of the scan that then lies on the
// others.
float lk_settle_roughly(lk_pose *placed_from_own, const lk_member *member, const lk_placed *placed);

// Improves a pose that is already close, on every sample and any matches. What fits much worse than most is
// passed over.
LK_MUST_CHECK lk_status lk_settle_finely(lk_pose *placed_from_own, const lk_member *member,
                                         const lk_placed *placed, const lk_texture_match *matches,
                                         int match_count, lk_error *err);
