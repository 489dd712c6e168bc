// cli/studio/probe.h: a mirror ball's photographs, or their folder, to a probe's file. docs/probe.md says
// how.
#pragma once
#include "calib/lights/probe/bracket.h"

// `order` may name folders too. `out` is latitude-longitude. `report` becomes an object, with the ball's
// "circle", the "photographs" that were used, "clipped_share" and "warnings". The caller releases both.
LK_MUST_CHECK lk_status lk_probe_merge(lk_image *out, json_t **report, const lk_bracket_order *order,
                                       const lk_job *job, lk_error *err);

// An EXR of floats, since a sun is brighter than halves reach. It appears whole, and replaces only one of
// ours.
LK_MUST_CHECK lk_status lk_probe_write(const char *path, const lk_image *probe, const lk_job *job,
                                       lk_error *err);
