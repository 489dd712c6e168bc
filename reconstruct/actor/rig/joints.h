// reconstruct/actor/rig/joints.h: places the joints, and shares the vertices among them.
#pragma once
#include "reconstruct/actor/rig/jaw.h"

// The props are in place already. `eyes_mm` are the eyeballs' centres, in face coordinates.
LK_MUST_CHECK lk_status lk_joints_set(const lk_anatomy *anatomy, const lk_mandible *jaw,
                                      const lk_vec3 eyes_mm[2], lk_error *err);
