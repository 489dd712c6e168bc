// core/image/codec.h: one reader for each kind of file. Private to core/image/.
#pragma once
#include "core/image/store.h"

// A whole file in memory.
typedef struct {
    const char *path;
    uint8_t *bytes; // a reader that keeps them sets this to NULL
    size_t size;
    lk_photo_options options;
} lk_photo_file;

// Each fills a photo whose store is zeroed, and leaves freeing it after a failure to the caller.
LK_MUST_CHECK lk_status lk_codec_read_png(lk_photo *photo, lk_photo_file *file, lk_error *err);
LK_MUST_CHECK lk_status lk_codec_read_raw(lk_photo *photo, lk_photo_file *file, lk_error *err);
