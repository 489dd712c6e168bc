// core/image/write.h: images to files. Callers write inside an lk_output, which makes the result whole.
#pragma once
#include "core/image/image.h"
#include "core/job.h"

// Half floats: channel Y for one plane, R G B for three. A value that half cannot hold is clamped, and
// NaN becomes 0.
LK_MUST_CHECK lk_status lk_image_write_exr(const char *path, const lk_image *image, const lk_job *job,
                                           lk_error *err);

// One or three linear planes, clamped to 0..1, as 8-bit sRGB.
LK_MUST_CHECK lk_status lk_image_write_png(const char *path, const lk_image *image, lk_error *err);
