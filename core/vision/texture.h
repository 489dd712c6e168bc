// core/vision/texture.h: a picture's fine texture, with its lighting taken out.
#pragma once
#include "core/image/image.h"
#include "core/job.h"

#include <stdbool.h>

// From the three colours of `picture`: detail a few pixels across, scaled to about the same strength
// everywhere, so that a shadow's edge or a highlight counts for no more than skin does. It fades to 0 in
// the dark. With `inner`, it is 0 near the dark too: an outline is not a mark on the surface,
// and moves with the light. The caller releases the one-channel `out`.
LK_MUST_CHECK lk_status lk_texture_extract(lk_image *out, const lk_image *picture, bool inner,
                                           const lk_job *job, lk_error *err);
