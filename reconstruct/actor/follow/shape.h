// reconstruct/actor/follow/shape.h: moves the whole mesh with the skin that has been matched.
#pragma once
#include "core/solve/deform.h"
#include "reconstruct/actor/follow/matches.h"

// Zeroed, it is empty and safe to free.
typedef struct {
    const lk_template *head;
    const lk_openings *openings;
    lk_mesh rest, moved; // borrowed; the second is in the neutral's frame too
    lk_deformer *deformer;
    lk_pull *pulls;
    size_t pull_count, given_count; // the first pulls are the caller's, which come from lids and landmarks
    const bool *ignored;            // vertices that the scan is not to attract, or NULL; borrowed
    bool solved;
    float *trust; // in each vertex's match
    lk_vec3 *normals, *rest_normals;
    uint32_t *opposites; // for each vertex, the one on the far side of a lip, cheek or ear, or itself
} lk_shaper;

// Writes into `positions_mm`, which start as the neutral's. There is room for `most_given` pulls. The caller
// releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_shaper_create(lk_shaper *out, lk_vec3 *positions_mm, const lk_actor *actor,
                                         const lk_openings *openings, size_t most_given, lk_error *err);
void lk_shaper_free(lk_shaper *shaper);

// Follows the matches and the given pulls, and carries the rest along smoothly. A `rough` shape is several
// times quicker, and may have creases.
LK_MUST_CHECK lk_status lk_shaper_solve(lk_shaper *shaper, const lk_matches *matches,
                                        const lk_pose *neutral_from_scan, bool rough, lk_error *err);

// The same, from the last shape, and skin without a match is laid on the scan where that shows it. Folds are
// smoothed out. Teeth move with their jaws, and eyeballs stay.
LK_MUST_CHECK lk_status lk_shaper_finish(lk_shaper *shaper, const lk_matches *matches,
                                         const lk_pose *neutral_from_scan, lk_error *err);
