// reconstruct/actor/bake/fill.h: broad values for every vertex, where the scan saw it or not.
#pragma once
#include "reconstruct/actor/bake/survey.h"

// For each vertex, released with free(): the local mean where it was seen, and elsewhere a smooth
// continuation along the mesh that tends to the mean of the skin, or behind the lips and lids to a wet dark
// red. Normals are flat. The heights in `sums` and in the result are from the limit surface.
LK_MUST_CHECK lk_status lk_fill_vertices(lk_lanes **out, const lk_template *head, const lk_vertex_sums *sums,
                                         const lk_bake_pass *pass, lk_error *err);
