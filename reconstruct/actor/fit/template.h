// reconstruct/actor/fit/template.h: a studio's own head, from its OBJ file. docs/templates.md says what it
// needs.
#pragma once
#include "core/actor.h"
#include "core/job.h"

// The vertices' order, the faces and the UVs stay as written. The head comes back at life size in
// millimetres, upright and facing +Z. `landmarks_path` lists 68 vertices; if it is NULL they are found by
// fitting `guide`, which is otherwise unused. After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_template_read(lk_template *out, const char *path, const char *landmarks_path,
                                         const lk_template *guide, const lk_job *job, lk_error *err);
