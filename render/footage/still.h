// render/footage/still.h: one picture's file, as stored. Private to render/footage/.
#pragma once
#include "core/image/layer.h"
#include "render/footage/transfer.h"

// How the values that were read are to be taken, unless the user says otherwise.
typedef struct {
    lk_transfer transfer;
    lk_alpha_kind alpha;
} lk_stored;

// With `quickly`, a file that would have to be decoded is only opened, and `out` is left as it is.
LK_MUST_CHECK lk_status lk_still_describe(lk_layer_facts *out, const char *path, const char *layer,
                                          bool quickly, lk_error *err);

// Fills the caller's four planes, or the first three if there is no alpha. Fails if the file has another
// size.
LK_MUST_CHECK lk_status lk_still_read(const lk_image *out, lk_stored *stored, const char *path,
                                      const char *layer, int eye, const lk_job *job, lk_error *err);
