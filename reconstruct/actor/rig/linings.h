// reconstruct/actor/rig/linings.h: closes a template's holes behind the lids and the lips.
#pragma once
#include "reconstruct/actor/rig/eyeball.h"
#include "reconstruct/actor/rig/jaw.h"

// Each adds nothing where the template has no hole. A socket runs from the rim into the eyeball.
LK_MUST_CHECK lk_status lk_lining_add_socket(lk_anatomy *anatomy, const lk_mandible *jaw, int eye,
                                             const lk_eyeball *ball, lk_error *err);

// `bite_mm` is the edge of the upper front teeth, in face coordinates.
LK_MUST_CHECK lk_status lk_lining_add_mouth(lk_anatomy *anatomy, const lk_mandible *jaw, lk_vec3 bite_mm,
                                            lk_error *err);
