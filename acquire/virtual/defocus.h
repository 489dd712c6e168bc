// acquire/virtual/defocus.h: depth of field. A thin lens's disc of blur is drawn as a Gaussian of the same
// variance, whose deviation is a quarter of the disc's diameter.
#pragma once
#include "core/geometry/camera.h"
#include "core/image/image.h"
#include "core/job.h"

// Each pixel's deviation, in pixels. The background, where `depth_mm` is 0, continues its surroundings so
// that outlines blur both ways. The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_defocus_map(lk_image *out, const lk_image *depth_mm, const lk_camera *camera,
                                       float f_number, float focus_mm, const lk_job *job, lk_error *err);

// Blurs in place by `sharpest_px`, which is above 0, and by `defocus` as well unless that is empty.
LK_MUST_CHECK lk_status lk_defocus_blur(const lk_image *image, float sharpest_px, const lk_image *defocus,
                                        const lk_job *job, lk_error *err);
