// render/export/formats/usd_rig.h: an actor's joints, shapes and animation, as UsdSkel.
#pragma once
#include "render/export/formats/usd_text.h"

// The properties that bind the mesh.
void lk_usd_write_binding(FILE *file, const lk_level *level);

// The prims beside the mesh.
LK_MUST_CHECK lk_status lk_usd_write_rig(FILE *file, const lk_level *level, lk_error *err);
