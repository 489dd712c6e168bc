// acquire/virtual/bust/wrap.h: stretches the cage evenly over the head.
#pragma once
#include "acquire/virtual/bust/head.h"
#include "core/geometry/cage.h"
#include "core/job.h"

// The whole cage, with the nose and ears but before any relief. The caller releases `out` with
// lk_cage_free; after a failure it is empty.
LK_MUST_CHECK lk_status lk_wrap_head(lk_cage *out, const lk_head *head, const lk_job *job, lk_error *err);
