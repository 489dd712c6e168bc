// reconstruct/actor/rig/clearance.h: keeps the lids out of the eyeball, and shut lids shut.
#pragma once
#include "reconstruct/actor/rig/eyeball.h"

// Every control that shuts the eye gets in-betweens, and a corrective with each gaze. Then these and the
// lids' other shapes are lifted wherever a blend would cut the eyeball. No scanned shape changes.
LK_MUST_CHECK lk_status lk_clearance_keep(const lk_anatomy *anatomy, int eye, const lk_eyeball *ball,
                                          lk_error *err);
