// acquire/virtual/bust/shape.h: the bust's surface at any level of subdivision.
#pragma once
#include "core/geometry/cage.h"
#include "core/job.h"

// Symmetric, with the features carved as finely as its vertices can hold them. The caller releases `out`
// with lk_cage_free; after a failure it is empty.
LK_MUST_CHECK lk_status lk_bust_shape(lk_cage *out, int subdivisions, const lk_job *job, lk_error *err);
