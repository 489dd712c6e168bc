// core/image/image.h: planar, linear floating-point pixels.
#pragma once
#include "core/error.h"
#include "core/geometry/vector.h"

#include <stddef.h>

typedef struct {
    int x, y, width, height;
} lk_rect;

// Owns its pixels: one whole plane per channel, rows from the top. A zeroed image is empty.
typedef struct {
    int width, height, channels;
    float *pixels;
} lk_image;

// All pixels start at 0.
LK_MUST_CHECK lk_status lk_image_create(lk_image *out, int width, int height, int channels, lk_error *err);
LK_MUST_CHECK lk_status lk_image_copy(lk_image *out, const lk_image *image, lk_error *err);
void lk_image_free(lk_image *image);

LK_INLINE size_t lk_image_area(const lk_image *image) { return (size_t)image->width * (size_t)image->height; }

LK_INLINE size_t lk_image_index(const lk_image *image, int x, int y) {
    return (size_t)y * (size_t)image->width + (size_t)x;
}

LK_INLINE float *lk_image_plane(const lk_image *image, int channel) {
    return image->pixels + (size_t)channel * lk_image_area(image);
}

LK_INLINE float *lk_image_row(const lk_image *image, int channel, int y) {
    return lk_image_plane(image, channel) + lk_image_index(image, 0, y);
}

// `count` channels from `first` on, borrowed: never free the result.
LK_INLINE lk_image lk_image_channels(const lk_image *image, int first, int count) {
    return (lk_image){image->width, image->height, count, lk_image_plane(image, first)};
}

// The first three channels of the pixel at lk_image_index `index`.
LK_INLINE lk_vec3 lk_image_get3(const lk_image *image, size_t index) {
    size_t area = lk_image_area(image);
    return (lk_vec3){image->pixels[index], image->pixels[area + index], image->pixels[2 * area + index]};
}

LK_INLINE void lk_image_set3(const lk_image *image, size_t index, lk_vec3 value) {
    size_t area = lk_image_area(image);
    image->pixels[index] = value.x;
    image->pixels[area + index] = value.y;
    image->pixels[2 * area + index] = value.z;
}

// Bilinear, with pixel centres at integers and the edge repeated.
LK_INLINE float lk_image_sample(const lk_image *image, int channel, float x, float y) {
    x = lk_clamp(x, 0, (float)image->width - 1), y = lk_clamp(y, 0, (float)image->height - 1);
    int left = (int)x, top = (int)y, right = lk_min_int(left + 1, image->width - 1);
    const float *above = lk_image_row(image, channel, top);
    const float *below = lk_image_row(image, channel, lk_min_int(top + 1, image->height - 1));
    return lk_mix(lk_mix(above[left], above[right], x - (float)left),
                  lk_mix(below[left], below[right], x - (float)left), y - (float)top);
}
