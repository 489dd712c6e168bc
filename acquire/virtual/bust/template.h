// acquire/virtual/bust/template.h: the default production mesh.
#pragma once
#include "core/actor.h"
#include "core/job.h"

// A head, neck and shoulders in the frame of lk_bust_create, with relaxed open eyes and lips that just touch.
// It is one manifold of quads, open at the base, the eyes and the mouth. Edge loops ring those openings, and
// two more turn inward as a rim, whose vertices are LK_REGION_SOCKET or LK_REGION_MOUTH. The first half of
// its quads lie at x >= 0; the second half mirror them, in the same order and with the same triangles. Its
// UVs lie in one 0..1 tile without overlap. The caller releases `out` with lk_template_free; after a failure
// it is empty.
LK_MUST_CHECK lk_status lk_bust_template(lk_template *out, const lk_job *job, lk_error *err);
