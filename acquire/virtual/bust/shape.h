// acquire/virtual/bust/shape.h: the bust's surface at any level of subdivision.
#pragma once
#include "acquire/virtual/bust/lattice.h"
#include "core/geometry/cage.h"
#include "core/job.h"

// Symmetric and shut-eyed, with the features carved as finely as its vertices can hold them. Any rims still
// lie on the edges that they start from: see lk_lids_move. Zeroed, it is safe to free.
typedef struct {
    lk_cage cage;
    lk_rim_place *rims; // for each vertex
} lk_sculpt;

// The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_sculpt_create(lk_sculpt *out, const lk_lattice *lattice, int subdivisions,
                                         const lk_job *job, lk_error *err);
void lk_sculpt_free(lk_sculpt *sculpt);
