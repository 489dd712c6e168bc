// render/tracker/tracker.h: one to four points, or a plane, through footage. docs/track.md says how.
#pragma once
#include "core/formats/track2d.h"
#include "render/tracker/clip.h"

enum { LK_USUAL_PATCH_PX = 31, LK_USUAL_REACH_PX = 48 };

// All are borrowed.
typedef struct {
    lk_clip clip;
    bool planar;
    // A key to add. There may be none, if the file has keys.
    int point_count;
    lk_vec2 points[LK_TRACK2D_MAX_POINTS];
    bool afresh;  // drop the keys of the track that is there
    int patch_px; // the side of the square round each point
    int reach_px; // how far it may be from where its last motion would take it
} lk_tracker_order;

// Writes the track at `path`. The corrected keys of one that is there are kept, and the frames round them
// tracked again. `out` is what was written; the caller releases it, after a failure too.
LK_MUST_CHECK lk_status lk_tracker_run(lk_track2d *out, const char *path, const lk_tracker_order *order,
                                       const lk_job *job, lk_error *err);
