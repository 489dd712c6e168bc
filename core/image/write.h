// core/image/write.h: images to files. Callers write inside an lk_output, which makes the result whole.
#pragma once
#include "core/image/image.h"

// Half floats: channel Y for one plane, R G B for three. A value that half cannot hold is clamped, and
// NaN becomes 0.
LK_MUST_CHECK lk_status lk_image_write_exr(const char *path, const lk_image *image, lk_error *err);

// The same, a band of rows at a time, so that the whole image need never be in memory.
typedef struct lk_exr_writer lk_exr_writer;
LK_MUST_CHECK lk_status lk_exr_writer_open(lk_exr_writer **out, const char *path, int width, int height,
                                           int channels, lk_error *err);

// Appends `rows`. The file is complete, and closed, once its last row has been given.
LK_MUST_CHECK lk_status lk_exr_writer_append(lk_exr_writer *writer, const lk_image *rows, lk_error *err);
void lk_exr_writer_free(lk_exr_writer *writer); // NULL is fine

// One or three linear planes, clamped to 0..1, as 8-bit sRGB.
LK_MUST_CHECK lk_status lk_image_write_png(const char *path, const lk_image *image, lk_error *err);
