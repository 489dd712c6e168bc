// core/image/srgb.h: the sRGB transfer curve of IEC 61966-2-1, over 0 to 1.
#pragma once
#include <math.h>

static inline float lk_linear_from_srgb(float encoded) {
    return encoded <= 0.04045f ? encoded / 12.92f : powf((encoded + 0.055f) / 1.055f, 2.4f);
}

static inline float lk_srgb_from_linear(float linear) {
    return linear <= 0.0031308f ? linear * 12.92f : 1.055f * powf(linear, 1 / 2.4f) - 0.055f;
}
