// reconstruct/masks/evidence.h: what a view measured, summed up on a coarse grid of cells.
#pragma once
#include "reconstruct/maps/maps.h"
#include "reconstruct/surface/views.h"

enum {
    LK_EVIDENCE_RED, // the albedo; 0 where it is unmeasured
    LK_EVIDENCE_GREEN,
    LK_EVIDENCE_BLUE,
    LK_EVIDENCE_SEEN,      // 1 where any pixel has a normal or a depth
    LK_EVIDENCE_DEPTH_MM,  // 0 unless all of the cell has one
    LK_EVIDENCE_UNMATCHED, // the share of it where stereo failed, or strayed from the surface about it
    LK_EVIDENCE_CHANNELS
};

// A zeroed one is empty. The caller releases `cells` with lk_image_free.
typedef struct {
    lk_image cells;
    int bin;
    float cell_mm;     // a cell's width on the subject
    lk_maps_sink next; // where the maps go on to
    const lk_camera *camera;
} lk_evidence;

// A sink that notes the albedo in `evidence` and passes every map on to `next`. Borrows `camera`.
lk_maps_sink lk_evidence_sink(lk_evidence *evidence, const lk_camera *camera, lk_maps_sink next);

// Adds what the view's tilt and range map say. Either may be empty, and there need have been no sink.
LK_MUST_CHECK lk_status lk_evidence_finish(lk_evidence *evidence, const lk_normal_view *view,
                                           const lk_job *job, lk_error *err);
