// reconstruct/draft.h: a draft's maps, which are solved small but stored on their camera's own pixel grid.
#pragma once
#include "core/geometry/camera.h"
#include "core/job.h"
#include "reconstruct/maps/maps.h"

typedef struct {
    lk_maps_sink target;
    const lk_camera *camera; // as shot
    int bin;
    const lk_job *job;
} lk_draft_view;

// Enlarges the albedo, the specular map and the normal for `view->target`, and drops the rest: writing
// is most of what a draft costs. It borrows `view`.
lk_maps_sink lk_draft_sink(lk_draft_view *view);
