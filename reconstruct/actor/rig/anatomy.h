// reconstruct/actor/rig/anatomy.h: where on the face each of an actor's vertices lies.
//
// *Face* coordinates are millimetres from the middle of the eyes' corners: x to the sitter's left, y up and z
// ahead. An *opening* is an lk_gap.
#pragma once
#include "core/geometry/placement.h"
#include "core/json.h"
#include "core/landmarks.h"
#include "reconstruct/actor/fit/margins.h"

// A vertex goes with a vertex of the template by `grip`, and otherwise with the bones. Skin goes with itself.
typedef struct {
    uint32_t vertex;
    float grip;
    float jaw; // the jaw's share of the bones
} lk_rider;

// Zeroed, it is empty and safe to free.
typedef struct {
    lk_actor *actor;
    json_t *notes; // for actor.json
    lk_placement stage_from_face;
    float size;     // 1 for an average adult
    lk_links links; // of the template
    lk_margin edges[LK_GAP_COUNT][2];
    bool parted[LK_GAP_COUNT];              // the template has a slit there
    float *from_lid_mm[2], *from_lip_mm[2]; // over the template, from the upper edges and from the lower
    lk_rider *riders;                       // for every vertex, the props' too
} lk_anatomy;

// Borrows `actor`, which has no props yet. The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_anatomy_create(lk_anatomy *out, lk_actor *actor, lk_error *err);
void lk_anatomy_free(lk_anatomy *anatomy);

// Adds a line to the notes' "warnings".
__attribute__((format(printf, 2, 3))) void lk_anatomy_warn(const lk_anatomy *anatomy, const char *format,
                                                           ...);

bool lk_anatomy_has(const lk_anatomy *anatomy, lk_region region); // in the template

static inline size_t lk_anatomy_count(const lk_anatomy *anatomy) {
    return anatomy->actor->head.polygons.mesh.vertex_count;
}

// A vertex in face coordinates, moved by `offsets_mm` unless that is NULL.
lk_vec3 lk_anatomy_point(const lk_anatomy *anatomy, const lk_vec3 *offsets_mm, size_t vertex);
lk_vec3 lk_anatomy_mark(const lk_anatomy *anatomy, int landmark);

// A movement in face coordinates, as a shape's offset.
static inline lk_vec3 lk_anatomy_offset(const lk_anatomy *anatomy, lk_vec3 from_mm, lk_vec3 to_mm) {
    return lk_rotate(anatomy->stage_from_face.rotation, lk_sub(to_mm, from_mm));
}

// The edge's point at `x_mm`, or its nearer corner.
lk_vec3 lk_edge_at(const lk_anatomy *anatomy, const lk_margin *edge, const lk_vec3 *offsets_mm, float x_mm);

// Halfway between an opening's corners, and the height of the gap there.
lk_vec3 lk_opening_middle(const lk_anatomy *anatomy, int opening);
float lk_opening_gap_mm(const lk_anatomy *anatomy, int opening, const lk_vec3 *offsets_mm);
