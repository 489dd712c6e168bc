// reconstruct/actor/follow/sites.h: the places on the neutral's skin that are looked for in each expression.
#pragma once
#include "reconstruct/actor/follow/openings.h"
#include "reconstruct/actor/follow/sight.h"

#define LK_NO_SITE UINT32_MAX

// A vertex, or the middle of an edge.
typedef struct {
    uint32_t vertices[2]; // the same, for a vertex
    lk_skin_frame frame;  // on the scanned surface
    float lift_mm;        // from the mesh to there, along the frame's normal
    float clarity;        // in the view that it was cut from
    float area_mm2;       // of the skin that it stands for
    lk_decal decals[LK_SIGHT_LEVELS];
} lk_skin_site;

// Zeroed, it is empty and safe to free.
typedef struct {
    float step_mm;
    size_t count, edge_count; // those on edges follow the others, in order of their vertices
    lk_skin_site *sites;
    uint32_t *owners; // for each vertex, the site that stands for it, or LK_NO_SITE
    // Sites on vertices that are neighbours along the skin: never across the lips or the lids.
    lk_links links;
} lk_skin_sites;

// Only skin that `neutral` shows has any. A dense mesh has fewer than it has vertices. The caller releases
// `out`, after a failure too.
LK_MUST_CHECK lk_status lk_skin_sites_create(lk_skin_sites *out, const lk_actor *actor, const lk_links *links,
                                             const lk_openings *openings, const lk_skin_sight *neutral,
                                             const lk_job *job, lk_error *err);
void lk_skin_sites_free(lk_skin_sites *sites);

// The site in the middle of an edge, or on a vertex that is given twice, or NULL.
const lk_skin_site *lk_skin_sites_at(const lk_skin_sites *sites, uint32_t from, uint32_t to);

// Where the neutral's `point_mm` goes if it moves as the site has, to `frame`.
lk_vec3 lk_skin_site_carry(const lk_skin_site *site, const lk_skin_frame *frame, lk_vec3 point_mm);

// The mesh's own point, which lies a little off the skin.
LK_INLINE lk_vec3 lk_skin_site_on_mesh(const lk_skin_site *site, const lk_skin_frame *frame) {
    return lk_add_scaled(frame->centre_mm, lk_skin_normal(frame), -site->lift_mm);
}

// The site's frame when the vertices have moved from `rest_mm` to `moved_mm`.
lk_skin_frame lk_skin_site_on_shape(const lk_skin_site *site, const lk_links *mesh_links,
                                    const lk_vec3 *rest_mm, const lk_vec3 *moved_mm);
