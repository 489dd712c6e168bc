// render/path/clearance.h: the directions in which a tile's rays have been meeting nothing. Most rays that
// leave a face go to the sky, and finding that out is the largest cost of a picture. So where many in a row
// were clear, only some are cast, and what those meet counts for the others too. The mean is unchanged.
#pragma once
#include "render/path/sampler.h"

#include <stdbool.h>

enum {
    LK_CLEARANCE_ACROSS = 8,
    LK_CLEARANCE_ONE_IN = 4,
    LK_CLEARANCE_TRUSTED = 16, // clear rays
    LK_CLEARANCE_HIT = 48,     // what a hit takes from them, so that at most 1 in this many is a hit
};

// Zeroed but for `chance`, a seed, it trusts no direction.
typedef struct {
    uint32_t chance;
    int credits[LK_CLEARANCE_ACROSS * LK_CLEARANCE_ACROSS];
} lk_clearance;

typedef struct {
    int *credit;
    float weight; // of the difference that a hit makes; at 0 the ray is taken to be clear, and is not cast
} lk_trial;

// A `faint` ray would change little whatever it met, so it needs no trust.
LK_INLINE lk_trial lk_clearance_try(lk_clearance *clearance, lk_vec3 direction, bool faint) {
    int *credit = &clearance->credits[lk_direction_bin(direction, LK_CLEARANCE_ACROSS)];
    if (*credit < LK_CLEARANCE_TRUSTED && !faint) return (lk_trial){credit, 1};
    return (lk_trial){credit,
                      lk_sampler_hash(clearance->chance++) % LK_CLEARANCE_ONE_IN ? 0 : LK_CLEARANCE_ONE_IN};
}

// After a ray that was cast.
LK_INLINE void lk_clearance_note(lk_trial trial, bool hit) {
    *trial.credit = hit ? *trial.credit - LK_CLEARANCE_HIT : lk_min_int(*trial.credit + 1, LK_CLEARANCE_HIT);
}
