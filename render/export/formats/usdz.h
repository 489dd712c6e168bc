// render/export/formats/usdz.h: a USD layer and its maps in one package.
#pragma once
#include "render/export/level.h"

// The level's basic maps have been written.
LK_MUST_CHECK lk_status lk_usdz_write(const lk_level *level, lk_error *err);
