// render/export/formats/bare.h: PLY and STL, which have no maps and so take a scan at its full resolution.
#pragma once
#include "render/export/level.h"

// The level's head, and in PLY each of its shapes.
LK_MUST_CHECK lk_status lk_bare_write_actor(const lk_level *level, lk_error *err);

// With at most `budget` triangles, or all if that is 0. The level has no head. Gives the counts of what was
// written in `counts`, whose arrays are NULL.
LK_MUST_CHECK lk_status lk_bare_write_scan(lk_mesh *counts, const lk_level *level, const lk_asset *asset,
                                           size_t budget, lk_error *err);
