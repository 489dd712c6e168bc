// reconstruct/actor/rig/cast.h: a scanned cast of the teeth, turned upright and trimmed.
#pragma once
#include "core/geometry/polygons.h"
#include "core/job.h"

// `paths` is as lk_rigging_options has it. Each jaw comes back in bite coordinates with the parts of teeth.h,
// or empty if no cast has it. The caller releases both, after a failure too.
LK_MUST_CHECK lk_status lk_casts_read(lk_polygons jaws[2], const char *const paths[2], const lk_job *job,
                                      lk_error *err);
