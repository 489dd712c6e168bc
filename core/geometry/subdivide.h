// core/geometry/subdivide.h: Catmull-Clark subdivision of a quad cage.
#pragma once
#include "core/geometry/cage.h"

// One level. The cage's vertices keep their indices, and quad q becomes quads 4q to 4q + 3, one at each of
// its corners. An open border becomes a cubic B-spline, and UVs are interpolated linearly. Fails with
// LK_BAD_INPUT if an edge has more than two quads, or two that face opposite ways. The caller releases
// `out` with lk_cage_free; after a failure it is empty.
LK_MUST_CHECK lk_status lk_cage_subdivide(lk_cage *out, const lk_cage *cage, lk_error *err);
