// core/image/statistics.h: robust summaries of a plane.
#pragma once
#include "core/image/image.h"

// The value, to within 1%, below which `share` of the first channel lies. Only positive values count,
// and only where `mask` (which may be NULL) is positive. 0 if there are none.
float lk_image_quantile(const lk_image *image, const lk_image *mask, float share);

// The value below which `share` of the `count` values lie, or 0 if there are none. Reorders them.
float lk_select(float *values, int count, float share);
