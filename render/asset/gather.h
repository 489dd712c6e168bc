// render/asset/gather.h: a scan's maps, blended from its views onto its vertices.
#pragma once
#include "core/asset.h"
#include "core/formats/scan.h"
#include "core/job.h"

// Gives `asset`, which has its mesh, `skin` and `scatter_radius_mm`. `folder` is the scan's.
LK_MUST_CHECK lk_status lk_skin_gather(lk_asset *asset, const lk_scan *scan, const char *folder,
                                       const lk_job *job, lk_error *err);

// The mean of the views' scatter radii. It is left as it is if none has any.
void lk_scan_mean_scatter(float radius_mm[3], const lk_scan *scan);
