// render/export/formats/usd.h: a head as a USD layer in text, with UsdPreviewSurface materials.
#pragma once
#include "render/export/level.h"

// `reach` is the way from `path` to the level's home.
LK_MUST_CHECK lk_status lk_usd_write(const char *path, const lk_level *level, const char *reach,
                                     const char *comment, lk_error *err);
