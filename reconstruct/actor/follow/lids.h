// reconstruct/actor/follow/lids.h: follows the eyelids by their rims. A lid that unrolls shows skin that the
// neutral hid, so its pores cannot lead it.
#pragma once
#include "reconstruct/actor/follow/shape.h"

// One eye's.
typedef struct {
    const lk_openings *openings; // borrowed; NULL if the neutral does not show the eye
    lk_gap eye;
    float heights_mm[2]; // of the opening's top and bottom in the neutral, above the line between its corners
} lk_lids;

lk_lids lk_lids_measure(const lk_openings *openings, lk_gap eye, const lk_vec3 *rest_mm,
                        const lk_skin_sight *neutral);

// If a lid of the shaper's last shape is not where the expression shows it, gives the shaper pulls on that
// lid, and drops the matches that held it back.
void lk_lids_pull(lk_shaper *shaper, const lk_matches *matches, const lk_lids *lids,
                  const lk_pose *scan_from_neutral);
