// reconstruct/actor/fit/marks.h: gives a template its 68 landmarks, from a file or from its shape.
#pragma once
#include "core/actor.h"
#include "core/geometry/links.h"
#include "core/job.h"

// Vertex numbers from 0, set apart by blanks, commas or brackets. `#` begins a comment.
LK_MUST_CHECK lk_status lk_marks_read(lk_template *head, const char *path, lk_error *err);

// Fits `guide` to the largest piece of `head`, which may be of any size and turned any way. `path` names it
// in messages.
LK_MUST_CHECK lk_status lk_marks_find(lk_template *head, const lk_links *links, const lk_template *guide,
                                      const char *path, const lk_job *job, lk_error *err);
