// acquire/virtual/bust/layout.h: which quads the cage has, their UVs, and roughly where they lie.
#pragma once
#include "acquire/virtual/bust/head.h"
#include "acquire/virtual/bust/lattice.h"
#include "core/geometry/cage.h"

// The left half of the cage, on the head without its nose. Vertices on the midline have x = 0 exactly.
typedef struct {
    lk_cage cage;
    size_t first_neck_vertex; // those before it lie on rays from lk_layout_centre_mm
    size_t first_rim_vertex;  // from here on are the open edge and then the ear, which are final
    size_t first_ear_quad;
    bool *drawn; // for each vertex: it is on a loop round an opening, and final too
    lk_rim_place *rims;
} lk_layout;

extern const lk_vec3 lk_layout_centre_mm;

// The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_layout_create(lk_layout *out, const lk_lattice *lattice, const lk_head *head,
                                         lk_error *err);
void lk_layout_free(lk_layout *layout);
