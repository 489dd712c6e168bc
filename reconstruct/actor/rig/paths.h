// reconstruct/actor/rig/paths.h: distances and paths over a mesh, which go round an opening and never across.
#pragma once
#include "core/geometry/links.h"

// `distances_mm` is 0 at the sources and infinite elsewhere. It stays infinite beyond about `reach_mm`.
LK_MUST_CHECK lk_status lk_paths_spread(float *distances_mm, const lk_links *links,
                                        const lk_vec3 *positions_mm, float reach_mm, lk_error *err);

// The next vertex from `vertex` on the way to the sources, or itself if it is one or they are out of reach.
uint32_t lk_paths_step(const float *distances_mm, const lk_links *links, const lk_vec3 *positions_mm,
                       uint32_t vertex);
