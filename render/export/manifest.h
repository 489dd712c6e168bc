// render/export/manifest.h: what manifest.json says of a whole export. docs/export.md describes it.
#pragma once
#include "render/export/level.h"

// All but its "levels" and "files". `level` needs no head. NULL if memory runs out.
json_t *lk_export_describe(const lk_level *level, const lk_export_source *source);
