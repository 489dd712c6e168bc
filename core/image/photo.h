// core/image/photo.h: a photograph as stored (raw, JPEG, PNG, TIFF or EXR), made linear a tile at a time.
#pragma once
#include "core/image/image.h"

#include <stdbool.h>

enum { LK_TILE_WIDTH = 256, LK_TILE_HEIGHT = 16 };

// Larger photographs are refused before their pixels are allocated.
enum { LK_PHOTO_MAX_SIDE = 32768, LK_PHOTO_MAX_PIXELS = 250000000 };

// A rectangle of a photograph, from [0][0] on: the file's own linear RGB, with black at 0, the white
// level at 1 and no white balance. A grey file fills all three planes alike. Every value is finite.
typedef struct {
    float rgb[3][LK_TILE_HEIGHT][LK_TILE_WIDTH];
    // 1 where a clipped sample went into the pixel, whose value is then only a lower bound; else 0.
    float clipped[LK_TILE_HEIGHT][LK_TILE_WIDTH];
} lk_tile;

typedef struct {
    bool linear;         // an integer PNG or TIFF holds linear values, not sRGB
    bool codes;          // leave sRGB-encoded values so, from 0 to 1, for the caller to decode
    bool alpha;          // keep a PNG's or a TIFF's alpha, for lk_photo_read_alpha
    bool has_raw_origin; // then a raw file is read over `raw_area` of its mosaic, not LibRaw's visible area
    lk_rect raw_area;
} lk_photo_options;

typedef enum { LK_ALPHA_NONE, LK_ALPHA_STRAIGHT, LK_ALPHA_PREMULTIPLIED } lk_alpha_kind;

// What a file says of itself. What it does not say is empty or 0.
typedef struct {
    const char *format;  // "raw", "JPEG", "PNG", "TIFF" or "EXR"
    int bits;            // of a sample
    bool srgb;           // the samples are stored sRGB-encoded
    lk_alpha_kind alpha; // none unless the options asked for it
    char pattern[8];     // a raw file's: "RGGB" and the like from the top left, "6x6" (X-Trans) or "none"
    // A raw file's levels, in its own counts: those read as 0 and as 1, and the first taken as clipped.
    float black, white, clip;
    int origin[2];    // left and top, within a raw file's mosaic, of the area that was read: a rig's
                      // `raw_origin`
    float balance[3]; // the gains that make a raw file's grey equal in all channels; green's is 1
    char camera[132];
    float iso, shutter_s, f_number;
} lk_photo_facts;

// A zeroed photo is empty and safe to free.
typedef struct {
    int width, height;
    int channels;    // 1 for a grey file, else 3
    int orientation; // EXIF's 1 to 8. Only previews apply it.
    // The file's own colour data: linear RGB to linear sRGB, with a raw file's white balance.
    float srgb_from_camera[3][3];
    lk_photo_facts facts;
    struct lk_photo_store *store;
} lk_photo;

// Knows a file by its content, not its name. `options` may be NULL. Safe to call from several threads.
LK_MUST_CHECK lk_status lk_photo_read(lk_photo *out, const char *path, const lk_photo_options *options,
                                      lk_error *err);
void lk_photo_free(lk_photo *photo);

LK_INLINE bool lk_photo_is_raw(const lk_photo *photo) { return photo->facts.white > 0; }

// Gives a raw photograph the scale and white balance of `reference`, another from its camera, so that a
// count above black means the same in both. It keeps its own black and clipping levels. Any other pair
// is left as it is.
void lk_photo_match_scale(lk_photo *photo, const lk_photo *reference);

// `rect` lies within the photograph and is no larger than a tile. Safe to call from several threads.
void lk_photo_linearize(lk_tile *out, const lk_photo *photo, lk_rect rect);

// Row `y` of the alpha of a photograph that has one, from 0 to 1.
void lk_photo_read_alpha(float *out, const lk_photo *photo, int y);

// For binning a Bayer mosaic several times faster than through tiles: adds `gain` times the sum of each
// column of `rect` to the first three rows of `sums`, and about how many of its pixels are clipped to the
// fourth. `rect` is no wider than a tile.
bool lk_photo_is_bayer(const lk_photo *photo);
void lk_photo_add_columns(float sums[4][LK_TILE_WIDTH], const lk_photo *photo, lk_rect rect, float gain);

size_t lk_photo_bytes(const lk_photo *photo); // that its samples take in memory

// The tile whose corner is (x, y), cut to fit a picture of `width` by `height`.
LK_INLINE lk_rect lk_tile_rect(int x, int y, int width, int height) {
    return (lk_rect){x, y, lk_min_int(LK_TILE_WIDTH, width - x), lk_min_int(LK_TILE_HEIGHT, height - y)};
}

// The whole photograph as lk_photo_linearize gives it, in photo->channels planes.
LK_MUST_CHECK lk_status lk_photo_to_image(lk_image *out, const lk_photo *photo, lk_error *err);
