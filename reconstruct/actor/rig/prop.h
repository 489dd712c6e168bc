// reconstruct/actor/rig/prop.h: builds the meshes that a template lacks, and adds them to the actor.
#pragma once
#include "reconstruct/actor/rig/jaw.h"

// Closed rings of points in face coordinates, each joined to the next by quads. An end may close on a point.
typedef struct {
    int columns, rings;
    const lk_vec3 *points_mm; // ring by ring, and then the points that close the ends
    const lk_vec2 *uvs;       // likewise, or NULL
    bool closed[2];           // before the first ring, and after the last
} lk_tube;

static inline int lk_tube_point_count(const lk_tube *tube) {
    return tube->columns * tube->rings + tube->closed[0] + tube->closed[1];
}

// For a prop with no texture: a slanting view, so that few faces are seen edge on.
static inline lk_vec2 lk_prop_plain_uv(lk_vec3 p) {
    return (lk_vec2){0.5f + (p.x + 0.3f * p.z) / 500, 0.6f + (p.y + 0.5f * p.z) / 500};
}

// A tube with both ends closed faces outward. In any other, the first ring's edges run from each column to
// the next. Its vertices keep their order.
LK_MUST_CHECK lk_status lk_tube_append(lk_polygons *polygons, const lk_tube *tube, int part, lk_error *err);

typedef struct {
    const lk_polygons *polygons; // in face coordinates
    const lk_head_part *parts;
    int part_count;
    lk_region region;
    const lk_rider *riders; // for each vertex, or NULL for `rider` everywhere
    lk_rider rider;
} lk_prop;

// The scanned shapes move the new vertices as their riders say.
LK_MUST_CHECK lk_status lk_prop_attach(lk_anatomy *anatomy, const lk_mandible *jaw, const lk_prop *prop,
                                       lk_error *err);
