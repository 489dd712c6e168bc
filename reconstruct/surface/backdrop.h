// reconstruct/surface/backdrop.h: tells a subject from the dark cloth that it was photographed against, so
// that a relief can leave the cloth out.
#pragma once
#include "core/image/image.h"
#include "core/job.h"

// A backdrop is dark and of one hue, lines most of the picture's edge and leaves its middle free. `albedo` is
// 0 where unmeasured. `out` is a small mask, or empty if there is no backdrop.
LK_MUST_CHECK lk_status lk_backdrop_find(lk_image *out, const lk_image *albedo, const lk_job *job,
                                         lk_error *err);

// Zeroes `normals`, which lie on the picture's grid, on the backdrop.
LK_MUST_CHECK lk_status lk_backdrop_clear(const lk_image *normals, const lk_image *backdrop,
                                          const lk_job *job, lk_error *err);
