// render/export/formats/materialx.h: the skin as MaterialX 1.39, over the film maps.
#pragma once
#include "render/export/level.h"

// Writes skin.mtlx. A level in USD also gets a layer over its model, which binds the same nodes.
LK_MUST_CHECK lk_status lk_materialx_write(const lk_level *level, lk_error *err);
