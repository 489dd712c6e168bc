// reconstruct/actor/fit/margins.h: the edge loops of a template's lids and lips, and distances along its
// edges.
#pragma once
#include "core/geometry/links.h"
#include "reconstruct/actor/fit/gaps.h"

enum { LK_MAX_MARGIN = 512 };

// The vertices along one lid or lip, from the corner at -X to the other.
typedef struct {
    int count;
    uint32_t vertices[LK_MAX_MARGIN];
    float shares[LK_MAX_MARGIN]; // of its length, as seen from the front
} lk_margin;

typedef struct {
    lk_margin of[LK_GAP_COUNT][2]; // the upper, then the lower; empty if no edges join the landmarks
} lk_margins;

// The shortest ways through the landmarks along the faces' own edges. `links` are those of the whole head.
LK_MUST_CHECK lk_status lk_margins_find(lk_margins *out, const lk_template *head, const lk_links *links,
                                        lk_error *err);

// Lowers each of `distances_mm` to the least sum of another's and the way from there, as far as `reach_mm`.
// Give 0 for where the ways begin, a negative number for a vertex that none may pass, and otherwise infinity.
// `lengths_mm` has one for each link.
LK_MUST_CHECK lk_status lk_distances_spread(float *distances_mm, const lk_links *links,
                                            const float *lengths_mm, float reach_mm, lk_error *err);

// One for each link, and infinite for the diagonal of a face. The caller releases `out` with free().
LK_MUST_CHECK lk_status lk_edge_lengths(float **out, const lk_polygons *polygons, const lk_links *links,
                                        lk_error *err);
