// reconstruct/actor/follow/lids.h: follows the eyelids by their rims. A lid that unrolls shows skin that the
// neutral hid, so its pores cannot lead it.
#pragma once
#include "core/solve/deform.h"
#include "reconstruct/actor/follow/matches.h"

enum { LK_MAX_RIM_VERTICES = 256 };

// Of one eye, the upper lid's and then the lower's.
typedef struct {
    int counts[2];
    uint32_t rims[2][LK_MAX_RIM_VERTICES]; // from corner to corner
    float heights_mm[2]; // of the opening in the neutral, above the line between the corners
} lk_lids;

// `eye` is 0 for the right and 1 for the left.
void lk_lids_measure(lk_lids *out, int eye, const lk_template *head, const lk_links *links,
                     const lk_skin_sight *neutral);

// Where a lid of the shape `moved_mm` is not where the expression shows it, writes pulls on its rim, and has
// the matches along it ignored. Gives how many pulls, at most twice LK_MAX_RIM_VERTICES.
size_t lk_lids_pull(lk_pull *out, const lk_matches *matches, const lk_lids *lids, const lk_vec3 *rest_mm,
                    const lk_vec3 *moved_mm, const lk_pose *scan_from_neutral);
