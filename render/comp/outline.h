// render/comp/outline.h: a roto shape's points as a graph gives them.
#pragma once
#include "render/comp/op.h"

enum {
    LK_OUTLINE_MAX_POINTS = 1024,
    LK_OUTLINE_MAX_KEYS = 10000,
    LK_OUTLINE_POINT_VALUES = sizeof(lk_outline_point) / sizeof(float)
};

// A list of points, or keys that each hold as many. Each key's value becomes a run of lk_outline_point. A
// point is [x, y], through which the outline runs smoothly, or [x, y, in x, in y, out x, out y]; either may
// end with its share of the feather.
LK_MUST_CHECK lk_status lk_outline_read(lk_keys *out, lk_json field, lk_error *err);
