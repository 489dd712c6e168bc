// reconstruct/masks/mask.h: what each part of a view shows, and its picture in six flat colours.
#pragma once
#include "core/geometry/camera.h"
#include "core/image/image.h"
#include "core/job.h"

#include <stdint.h>

typedef enum {
    LK_CLASS_BACKGROUND,
    LK_CLASS_SKIN, // or whatever else the subject is mostly made of
    LK_CLASS_HAIR,
    LK_CLASS_EYE,
    LK_CLASS_MOUTH,
    LK_CLASS_CLOTH,
    LK_CLASS_COUNT
} lk_class;

// An lk_class for each cell of `bin` by `bin` pixels, on the grid of lk_camera_binned. A zeroed mask is
// empty and safe to free.
typedef struct {
    int width, height, bin;
    uint8_t *classes;
} lk_mask;

// All background.
LK_MUST_CHECK lk_status lk_mask_create(lk_mask *out, const lk_camera *camera, int bin, lk_error *err);
void lk_mask_free(lk_mask *mask);

// The class at a pixel of the camera's own grid; the nearest one for a pixel outside it.
LK_INLINE lk_class lk_mask_at(const lk_mask *mask, int x_px, int y_px) {
    const size_t row = (size_t)lk_clamp_int(y_px / mask->bin, 0, mask->height - 1);
    return (lk_class)
        mask->classes[row * (size_t)mask->width + (size_t)lk_clamp_int(x_px / mask->bin, 0, mask->width - 1)];
}

// A palette PNG on the camera's own pixel grid.
LK_MUST_CHECK lk_status lk_mask_write(const char *path, const lk_mask *mask, const lk_camera *camera,
                                      lk_error *err);

// Reads any picture of the camera's size, with a bin of 1: each pixel takes the nearest of the six colours.
// The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_mask_read(lk_mask *out, const char *path, const lk_camera *camera,
                                     const lk_job *job, lk_error *err);
