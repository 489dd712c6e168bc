// core/vision/texture.h: a picture's fine texture, with its lighting taken out.
#pragma once
#include "core/image/image.h"
#include "core/job.h"

#include <stdbool.h>

typedef struct {
    bool inner;    // makes it 0 near the dark and the clipped, whose outlines move with the light
    bool unbinned; // the picture's finest detail is then mostly its mosaic's aliasing
} lk_texture_options;

// From `picture`'s three colours and its share clipped: detail a few pixels across, scaled to about the same
// strength everywhere, so that a shadow's edge or a highlight counts for no more than skin does. It fades to
// 0 in the dark. The caller releases the one-channel `out`.
LK_MUST_CHECK lk_status lk_texture_extract(lk_image *out, const lk_image *picture, lk_texture_options options,
                                           const lk_job *job, lk_error *err);

// The same for one plane, in place, at any scale: what is left is detail about `wide_px` across. Detail
// weaker than `faintest` is not raised. `strength`, of the same size, becomes its root mean square before
// scaling.
LK_MUST_CHECK lk_status lk_texture_band(const lk_image *plane, const lk_image *strength, float wide_px,
                                        float faintest, const lk_job *job, lk_error *err);
