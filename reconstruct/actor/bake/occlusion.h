// reconstruct/actor/bake/occlusion.h: the share of an even sky's light that reaches the skin.
#pragma once
#include "core/formats/texture.h"
#include "reconstruct/actor/bake/subject.h"

// At each vertex, from the mesh's own shape. Released with free().
LK_MUST_CHECK lk_status lk_occlusion_of_vertices(float **out, const lk_bake_subject *neutral,
                                                 const lk_job *job, lk_error *err);

// Writes a tile of the map: `open_sky` from above, dimmed in the pores and wrinkles of `relief_mm`, which is
// that one tile's displacement from the limit surface.
LK_MUST_CHECK lk_status lk_occlusion_bake(const lk_bake_subject *neutral, int tile, const float *open_sky,
                                          const lk_texture *relief_mm, const lk_job *job, lk_error *err);
