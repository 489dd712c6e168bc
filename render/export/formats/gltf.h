// render/export/formats/gltf.h: glTF 2.0, as one GLB file with its maps inside.
#pragma once
#include "render/export/level.h"

// The level's basic maps have been written.
LK_MUST_CHECK lk_status lk_gltf_write(const lk_level *level, lk_error *err);
