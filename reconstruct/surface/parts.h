// reconstruct/surface/parts.h: shares a surface out among the views that see it best.
#pragma once
#include "core/formats/rig.h"
#include "reconstruct/surface/views.h"

// What one view is to supply. Parts overlap a little, and there the earlier one counts.
typedef struct {
    int view;
    int bin;        // `share` lies on the view's range map, binned by this
    lk_image share; // smooth, and over a half within the part; it says nothing where there is no surface
} lk_part;

// Lists up to `view_count` parts, the reference's first, with no shares yet. A view that would add little
// gets none, nor does one that took no part in stereo.
LK_MUST_CHECK lk_status lk_parts_choose(lk_part *parts, int *part_count, const lk_normal_view *views,
                                        int view_count, int reference, const lk_job *job, lk_error *err);

// Draws each part's share, which the caller frees, after a failure too.
LK_MUST_CHECK lk_status lk_parts_draw(lk_part *parts, int part_count, const lk_normal_view *views,
                                      const lk_job *job, lk_error *err);
