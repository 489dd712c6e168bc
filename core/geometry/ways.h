// core/geometry/ways.h: distances along a mesh's edges.
#pragma once
#include "core/geometry/links.h"
#include "core/geometry/polygons.h"

// Lowers each of `distances_mm` to the least sum of another's and the way from there, as far as `reach_mm`.
// Give 0 for where the ways begin, a negative number for a vertex that none may pass, and otherwise infinity.
// `lengths_mm` has one for each link.
LK_MUST_CHECK lk_status lk_distances_spread(float *distances_mm, const lk_links *links,
                                            const float *lengths_mm, float reach_mm, lk_error *err);

// One for each link, and infinite for the diagonal of a face. The caller releases `out` with free().
LK_MUST_CHECK lk_status lk_edge_lengths(float **out, const lk_polygons *polygons, const lk_links *links,
                                        lk_error *err);
