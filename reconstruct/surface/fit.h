// reconstruct/surface/fit.h: the surface that best explains a range map's measurements and, where there
// are any, measured slopes.
#pragma once
#include "core/job.h"
#include "reconstruct/surface/range.h"

// Improves `map->depth_mm`. `slopes` lies on the map's grid: the change of depth per pixel in x and y,
// each times the third channel, a confidence from 0 to 1. Measured slopes are trusted for detail but
// not for broad shape. With NULL the surface is only taken to be smooth.
LK_MUST_CHECK lk_status lk_surface_fit(const lk_range_map *map, const lk_image *slopes, const lk_job *job,
                                       lk_error *err);
