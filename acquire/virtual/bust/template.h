// acquire/virtual/bust/template.h: the bust's quad cage.
#pragma once
#include "core/geometry/cage.h"
#include "core/job.h"

// A head, neck and shoulders in the frame of lk_bust_create: one manifold, open below the shoulders and
// densest on the face. The first half of its quads lie at x >= 0; the second half mirror them, in the same
// order and with their corners reversed. Its UVs lie in one 0..1 tile without overlap, and address the
// bust's maps. The caller releases `out` with lk_cage_free; after a failure it is empty.
LK_MUST_CHECK lk_status lk_bust_template(lk_cage *out, const lk_job *job, lk_error *err);
