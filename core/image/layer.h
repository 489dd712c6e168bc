// core/image/layer.h: any layer and view of an EXR's first part, as four planes on its display window.
//
// A layer's channels fill the planes in the order R G B A, X Y Z W or u v, and a lone channel is grey.
// Colours without an alpha of their own take the picture's; otherwise alpha is 1. Outside the data window all
// is 0.
#pragma once
#include "core/image/image.h"
#include "core/job.h"

#include <stdbool.h>

typedef struct {
    int width, height;
    float pixel_aspect;
    bool stereo; // it has the views "left" and "right"
} lk_layer_facts;

// From the header alone. `layer` is NULL for the picture itself, and may be one channel's name, such as "Z".
LK_MUST_CHECK lk_status lk_layer_describe(lk_layer_facts *out, const char *path, const char *layer,
                                          lk_error *err);

// Fills the caller's `out`, and fails if the file has another size. `eye` is 1 for the right view, if there
// is one. NaN becomes 0, and infinity the largest half.
LK_MUST_CHECK lk_status lk_layer_read(const lk_image *out, const char *path, const char *layer, int eye,
                                      const lk_job *job, lk_error *err);
