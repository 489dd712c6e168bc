// tests/support/broken_take.h: small virtual takes, and ways to spoil them.
#pragma once
#include "acquire/virtual/options.h"
#include "core/asset.h"
#include "core/formats/take.h"
#include "tests/support/support.h"

// Two cameras of 128 by 192 pixels, polarised gradients and colour fringes.
lk_virtual_options thumbnail_stage(void);

// Shoots the subject into the scratch folder `name`, releases it, and gives the take's folder.
test_path shoot_small_take(const char *name, lk_asset subject, const lk_virtual_options *options);

// The frame with this label. `pattern` counts for fringes only.
lk_frame *frame_of(const lk_take *take, int camera, lk_lighting light, lk_polarization polarization,
                   int pattern);

void swap_files(lk_frame *a, lk_frame *b);

// Changes a picture's three linear planes in place.
typedef void retouching(const lk_image *picture, float amount);

// Points `frame` at a new raw file: the photograph of `source` after `retouch`, which may be NULL, and with a
// little fresh noise.
void reshoot(lk_frame *frame, const lk_frame *source, retouching *retouch, float amount);
