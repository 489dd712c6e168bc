// core/image/tiff_tags.h: the few tags that we need from a TIFF, a TIFF-based raw file or an EXIF block.
// libtiff refuses directories that hold no picture, and LibRaw does not tell where its samples lie.
// Private to core/image/.
#pragma once
#include "core/image/photo.h"

#include <stdint.h>

typedef struct {
    bool cut_off;         // a directory, a value, a strip or a tile lies past the end
    bool raw;             // the file holds sensor data, or its first picture is only a thumbnail
    int64_t first_pixels; // of the first picture
    // The file's one mosaic, if it lies in a single run of little-endian 16-bit counts that need no
    // further decoding; else all 0.
    struct {
        size_t offset;
        uint32_t width, height;
    } plain_mosaic;
} lk_tiff_tags;

// Both take any bytes at all, and find nothing in those that are not laid out as a TIFF.
lk_tiff_tags lk_tiff_tags_read(const uint8_t *bytes, size_t size);

// Sets the photo's orientation, camera and exposure, where they are given.
void lk_tiff_tags_describe(lk_photo *photo, const uint8_t *bytes, size_t size);
