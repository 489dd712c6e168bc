// render/comp/ops/backing.h: a green or blue screen: its colour, and how that changes across the picture.
#pragma once
#include "render/comp/op.h"

typedef struct {
    float color[3];
    int channel;   // its strongest
    float balance; // its channel is held against the lesser of the others at 0, and the greater at 1
} lk_backing;

// By how much the screen's own channel, `own`, exceeds the other two.
LK_INLINE float lk_backing_excess(float own, float second, float third, float balance) {
    return own - lk_mix(lk_min(second, third), lk_max(second, third), balance);
}

// The picture's rows with the screen's channel in place of red, and the other two after it.
LK_INLINE lk_rgba_row lk_backing_rows(const lk_image *image, int channel, int y) {
    return (lk_rgba_row){lk_image_row(image, channel, y), lk_image_row(image, (channel + 1) % 3, y),
                         lk_image_row(image, (channel + 2) % 3, y), lk_image_row(image, 3, y)};
}

LK_INLINE float lk_channel_luminance(int channel) {
    return lk_luminance((lk_vec3){channel == 0, channel == 1, channel == 2});
}

// What changes slowly is worked out on cells of this many pixels a side.
static inline int lk_backing_bin(const lk_image *picture) {
    return lk_max_int(2, lk_max_int(picture->width, picture->height) / 256);
}

// The median of the plainly green pixels, or of the blue if those are more. Fails if there are few of either.
LK_MUST_CHECK lk_status lk_backing_find(float color[3], const lk_image *picture, lk_step *step,
                                        lk_error *err);

// The screen as it would look with nothing before it, on those cells. The caller frees it.
LK_MUST_CHECK lk_status lk_backing_clean_plate(lk_image *out, const lk_image *picture,
                                               const lk_backing *backing, const lk_job *job, lk_error *err);
