// acquire/virtual/dots.h: makeup dots, painted on an asset's albedo.
#pragma once
#include "acquire/virtual/options.h"
#include "core/asset.h"
#include "core/job.h"

// The linear albedo of the paint, which is a neutral near-black.
#define LK_DOT_ALBEDO 0.03f

// Makes a copy of the asset's albedo with the options' dots on it, and a `mask` of that size which is 1
// under them. They lie on a jittered grid, on what is seen from +Z within the cameras' field, and are
// round on the surface. The asset needs UVs. The caller releases both images, after a failure too.
LK_MUST_CHECK lk_status lk_dots_paint(lk_image *albedo, lk_image *mask, const lk_asset *asset,
                                      const lk_virtual_options *options, const lk_job *job, lk_error *err);
