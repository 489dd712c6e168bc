// reconstruct/masks/supplied.h: finds the masks that a user supplies, and keeps them from being lost.
#pragma once
#include "core/formats/rig.h"

#include <limits.h>

#define LK_MASK_IN_SCAN "views/%s/mask.png"

// `folder`/CAMERA.png, or else the mask of a scan there, in any letter case. `path` is left empty if there is
// neither, or if `folder` is NULL.
LK_MUST_CHECK lk_status lk_supplied_mask_find(char path[PATH_MAX], const char *folder, const char *camera,
                                              lk_error *err);

// Fails if `folder` (which may be NULL) has no mask for any camera of the rig, or if writing to `scan_path`
// would lose a mask that was repainted there or supplied to the scan there.
LK_MUST_CHECK lk_status lk_supplied_masks_check(const char *folder, const lk_rig *rig, const char *scan_path,
                                                lk_error *err);
