// core/image/photo.h: a photograph as stored (raw, JPEG, PNG, TIFF or EXR), made linear a tile at a time.
#pragma once
#include "core/image/image.h"

#include <stdbool.h>

enum { LK_TILE_WIDTH = 256, LK_TILE_HEIGHT = 16 };

// A rectangle of a photograph, from [0][0] on: the file's own linear RGB, with black at 0, the white
// level at 1 and no white balance. A grey file fills all three planes alike. Every value is finite.
typedef struct {
    float rgb[3][LK_TILE_HEIGHT][LK_TILE_WIDTH];
    // 1 where a clipped sample went into the pixel, whose value is then only a lower bound; else 0.
    float clipped[LK_TILE_HEIGHT][LK_TILE_WIDTH];
} lk_tile;

typedef struct {
    bool linear;         // an integer PNG or TIFF holds linear values, not sRGB
    bool has_raw_origin; // then a raw file is read over `raw_area` of its mosaic, not LibRaw's visible area
    lk_rect raw_area;
} lk_photo_options;

// A zeroed photo is empty and safe to free.
typedef struct {
    int width, height;
    int channels;    // 1 for a grey file, else 3
    int orientation; // EXIF's 1 to 8. Only previews apply it.
    // The file's own colour data: linear RGB to linear sRGB, with a raw file's white balance.
    float srgb_from_camera[3][3];
    struct lk_photo_store *store;
} lk_photo;

// Knows a file by its content, not its name. Safe to call from several threads.
LK_MUST_CHECK lk_status lk_photo_read(lk_photo *out, const char *path, const lk_photo_options *options,
                                      lk_error *err);
void lk_photo_free(lk_photo *photo);

// `rect` lies within the photograph and is no larger than a tile. Safe to call from several threads.
void lk_photo_linearize(lk_tile *out, const lk_photo *photo, lk_rect rect);

// The whole photograph as lk_photo_linearize gives it, in photo->channels planes.
LK_MUST_CHECK lk_status lk_photo_to_image(lk_image *out, const lk_photo *photo, lk_error *err);
