// render/export/formats/blender.h: the script that builds an export in Blender, and the arrays that it reads.
// No importer keeps the quads, the shapes and the joints together.
#pragma once
#include "render/export/level.h"

// The first level also gets the script, which is the same for every export.
LK_MUST_CHECK lk_status lk_blender_write(const lk_level *level, lk_error *err);
