// core/image/codec.h: one reader for each kind of file. Private to core/image/.
#pragma once
#include "core/image/store.h"
#include "core/image/tiff_tags.h"

// A whole file in memory.
typedef struct {
    const char *path;
    uint8_t *bytes; // a reader that keeps them sets this to NULL
    size_t size;
    lk_photo_options options;
    lk_tiff_tags tags;
} lk_photo_file;

// Copies up to `count` bytes from `offset` on, and gives how many the file had.
size_t lk_photo_file_copy(void *out, const lk_photo_file *file, uint64_t offset, size_t count);

// Each fills a photo whose store is zeroed, and leaves freeing it after a failure to the caller.
LK_MUST_CHECK lk_status lk_codec_read_exr(lk_photo *photo, const lk_photo_file *file, lk_error *err);
LK_MUST_CHECK lk_status lk_codec_read_jpeg(lk_photo *photo, const lk_photo_file *file, lk_error *err);
LK_MUST_CHECK lk_status lk_codec_read_tiff(lk_photo *photo, const lk_photo_file *file, lk_error *err);
LK_MUST_CHECK lk_status lk_codec_read_png(lk_photo *photo, const lk_photo_file *file, lk_error *err);
LK_MUST_CHECK lk_status lk_codec_read_raw(lk_photo *photo, lk_photo_file *file, lk_error *err);

// How many pixels of raw data LibRaw finds in the file; 0 if none.
int64_t lk_codec_raw_pixels(const lk_photo_file *file);
