// reconstruct/merge/map.h: small copies of a scan's maps.
#pragma once
#include "core/formats/scan.h"
#include "core/image/image.h"

// Three channels on the grid of lk_camera_binned, each pixel the mean of its whole block. `folder` is the
// scan's. The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_map_read_binned(lk_image *out, const char *folder, const lk_scan_view *view,
                                           lk_map map, int bin, lk_error *err);
