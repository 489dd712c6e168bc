// render/export/formats/wavefront.h: a head as an OBJ file, its MTL file, and an OBJ for each shape.
#pragma once
#include "render/export/level.h"

LK_MUST_CHECK lk_status lk_wavefront_write(const lk_level *level, lk_error *err);
