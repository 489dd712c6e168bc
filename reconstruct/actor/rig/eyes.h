// reconstruct/actor/rig/eyes.h: gives an actor eyeballs and sockets, unless it has its own, and paints them.
#pragma once
#include "reconstruct/actor/rig/eyeball.h"
#include "reconstruct/actor/rig/jaw.h"
#include "reconstruct/actor/rig/rigging.h"

// Fills in both `balls`. Behind lids that are sealed one is fitted, but not added.
LK_MUST_CHECK lk_status lk_eyes_add(lk_eyeball balls[2], lk_anatomy *anatomy, const lk_mandible *jaw,
                                    const lk_rigging_scan *scans, const lk_output *output, const lk_job *job,
                                    lk_error *err);
