// reconstruct/actor/source/source.h: one scan, open for an actor to be made from.
#pragma once
#include "core/formats/scan.h"
#include "core/geometry/mesh.h"
#include "core/image/image.h"
#include "core/job.h"

#include <limits.h>

// Zeroed, it is empty and safe to free.
typedef struct {
    char folder[PATH_MAX];
    lk_scan *scan;
    lk_mesh mesh;                       // as measured, with its holes
    lk_image depths_mm[LK_MAX_CAMERAS]; // of the views that have been asked for
} lk_actor_source;

// `path` is a scan's folder or its scan.json. After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_actor_source_open(lk_actor_source *out, const char *path, const lk_job *job,
                                             lk_error *err);
void lk_actor_source_free(lk_actor_source *source);

// The mesh's depth at each of a view's pixels, and 0 where there is none. It is drawn at the first call, and
// the source keeps it.
LK_MUST_CHECK lk_status lk_actor_source_depth(const lk_image **out, lk_actor_source *source, int view,
                                              const lk_job *job, lk_error *err);

// Reads a map that the view has; lk_view_color_map names its colour. Every value is finite. The caller
// releases `out`; after a failure it is empty.
LK_MUST_CHECK lk_status lk_actor_source_map(lk_image *out, const lk_actor_source *source, int view,
                                            lk_map map, lk_error *err);
