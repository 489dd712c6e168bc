// render/asset/displaced.h: an actor's maps for renderers that displace it. As stored, the displacement and
// each normal map hold all the detail, against the flat triangles.
#pragma once
#include "core/actor.h"
#include "core/formats/texture.h"
#include "core/geometry/uv.h"

static inline bool lk_triangle_is_baked(const lk_template *head, size_t triangle) {
    return head->parts[head->polygons.face_parts[head->polygons.triangle_faces[triangle]]].baked;
}

// The baked parts in UDIM tile `number`, with the margin that their maps have. Borrows `head`.
LK_MUST_CHECK lk_status lk_baked_chart(lk_uv_chart *out, const lk_template *head, int number, int size,
                                       lk_error *err);

// In both of these the head's vertices are at `positions_mm`, the maps are whole (an expression's have the
// neutral's added) and of one size, and after a failure `out` is empty.

// The displacement from the Catmull-Clark limit surface, along its normal.
LK_MUST_CHECK lk_status lk_displacement_from_limit(lk_texture *out, const lk_template *head,
                                                   const lk_vec3 *positions_mm,
                                                   const lk_texture *displacement_mm, const lk_job *job,
                                                   lk_error *err);

// What `normals` tilt beyond the displaced surface's own: (0, 0, 1) where that has all their detail.
LK_MUST_CHECK lk_status lk_normals_from_displaced(lk_texture *out, const lk_template *head,
                                                  const lk_vec3 *positions_mm, const lk_texture *normals,
                                                  const lk_texture *displacement_mm, const lk_job *job,
                                                  lk_error *err);
