// reconstruct/actor/bake/subject.h: the template laid on a scan, and what the scan shows at its texels.
#pragma once
#include "core/geometry/tangents.h"
#include "core/geometry/uv.h"
#include "reconstruct/actor/bake/views.h"
#include "reconstruct/actor/follow/follow.h"

// In the scan's frame. Zeroed, it is empty and safe to free.
typedef struct {
    const lk_actor *actor;
    lk_vec3 *positions_mm;
    lk_vec3 *slips_mm; // as in lk_followed, or NULL
    lk_tangent_space space;
    lk_vec2 *texel_mm; // for each triangle, a texel's width and height
    float *reach_mm;   // for each vertex, how far from it the scan may lie
    lk_bake_views views;
    lk_bake_pass pass;
} lk_bake_subject;

// Borrows `actor` and `source`. `followed` is NULL for the neutral. The caller releases `out`, after a
// failure too.
LK_MUST_CHECK lk_status lk_bake_subject_open(lk_bake_subject *out, const lk_actor *actor,
                                             const lk_followed *followed, lk_actor_source *source,
                                             const lk_job *job, lk_error *err);
void lk_bake_subject_free(lk_bake_subject *subject);

LK_MUST_CHECK lk_status lk_bake_subject_load(lk_bake_subject *subject, const lk_bake_pass *pass,
                                             const lk_job *job, lk_error *err);

// The mean over a texel about each spot, with normals in tangent space. The height in `expected` is where the
// search starts. Safe from several threads.
void lk_bake_measure(lk_skin_sample *out, const lk_uv_texel *spots, const lk_lanes *expected, int count,
                     const lk_bake_subject *subject);

// What the vertices' `values` come to at a spot.
LK_INLINE void lk_lanes_at(lk_lanes *out, const lk_lanes *values, const lk_mesh *mesh, lk_uv_texel spot) {
    const uint32_t *c = mesh->triangles[spot.triangle].corner;
    *out = values[c[0]] + (values[c[1]] - values[c[0]]) * spot.u + (values[c[2]] - values[c[0]]) * spot.v;
}

LK_INLINE lk_vec3 lk_vectors_at(const lk_vec3 *values, const lk_mesh *mesh, lk_uv_texel spot) {
    const uint32_t *c = mesh->triangles[spot.triangle].corner;
    return lk_within(values[c[0]], values[c[1]], values[c[2]], spot.u, spot.v);
}
