// reconstruct/actor/source/source.h: one scan, open for an actor to be made from.
#pragma once
#include "core/formats/scan.h"
#include "core/geometry/mesh.h"
#include "core/job.h"

#include <limits.h>

// Zeroed, it is empty and safe to free.
typedef struct {
    char folder[PATH_MAX];
    lk_scan *scan;
    lk_mesh mesh; // as measured, with its holes
} lk_actor_source;

// `path` is a scan's folder or its scan.json. After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_actor_source_open(lk_actor_source *out, const char *path, const lk_job *job,
                                             lk_error *err);
void lk_actor_source_free(lk_actor_source *source);
