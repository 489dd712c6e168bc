// reconstruct/actor/rig/mouth.h: gives an actor what it lacks behind the lips.
#pragma once
#include "reconstruct/actor/rig/jaw.h"
#include "reconstruct/actor/rig/rigging.h"

// A bag, teeth, gums and a tongue. A template with teeth of its own gets none of them.
LK_MUST_CHECK lk_status lk_mouth_add(lk_anatomy *anatomy, const lk_mandible *jaw,
                                     const lk_rigging_scan *scans, const lk_rigging_options *options,
                                     const lk_job *job, lk_error *err);
