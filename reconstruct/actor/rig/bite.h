// reconstruct/actor/rig/bite.h: finds the edge of the upper front teeth.
#pragma once
#include "reconstruct/actor/rig/anatomy.h"
#include "reconstruct/actor/rig/rigging.h"

// In face coordinates: from the expression that bares them best, or else from the lips.
LK_MUST_CHECK lk_status lk_bite_find(lk_vec3 *out_mm, const lk_anatomy *anatomy, const lk_rigging_scan *scans,
                                     const lk_job *job, lk_error *err);
