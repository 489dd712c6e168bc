// reconstruct/actor/fit/picture.h: how far a shape lies from its scan, as figures and as a picture.
#pragma once
#include "core/actor.h"
#include "core/geometry/pose.h"
#include "reconstruct/actor/source/source.h"

// Over the area of the skin that the scan covers.
typedef struct {
    float mean_mm, p95_mm;
    float covered; // that area's share of the skin
} lk_fit_error;

// `positions_mm` are those of the template's vertices, and `scan_from_actor` carries them onto the scan.
// Writes a PNG of the front and both sides, headed `title`, unless `path` is NULL.
LK_MUST_CHECK lk_status lk_fit_picture(lk_fit_error *out, const char *path, const char *title,
                                       const lk_actor *actor, const lk_vec3 *positions_mm,
                                       const lk_pose *scan_from_actor, const lk_actor_source *source,
                                       const lk_job *job, lk_error *err);
