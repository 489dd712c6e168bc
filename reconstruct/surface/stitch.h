// reconstruct/surface/stitch.h: sews meshes that nearly meet into one.
#pragma once
#include "core/geometry/mesh.h"
#include "core/job.h"

// Joins the pieces wherever their open edges face each other across a gap of a few triangles. They must not
// overlap. No vertex moves, and scraps that end up joined to nothing are left out. Takes over the pieces and
// leaves them empty, after a failure too. The caller releases `out`.
LK_MUST_CHECK lk_status lk_stitch(lk_mesh *out, lk_mesh *pieces, int count, const lk_job *job, lk_error *err);
