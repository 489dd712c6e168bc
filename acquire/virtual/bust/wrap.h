// acquire/virtual/bust/wrap.h: stretches the cage evenly over the head.
#pragma once
#include "acquire/virtual/bust/head.h"
#include "acquire/virtual/bust/lattice.h"
#include "core/geometry/cage.h"
#include "core/job.h"

// The whole cage, with the nose and ears but before any relief. `rims` has the same quads, and each vertex's
// lk_rim_place as its y and z, so that it can be subdivided alike. The caller releases both, after a failure
// too.
LK_MUST_CHECK lk_status lk_wrap_head(lk_cage *out, lk_cage *rims, const lk_lattice *lattice,
                                     const lk_head *head, const lk_job *job, lk_error *err);
