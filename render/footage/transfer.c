#include "render/footage/transfer.h"

#include "core/image/srgb.h"

#include <string.h>

// The stored values that can be decoded run from LOWEST over SPAN.
#define LOWEST (-0.5f)
#define SPAN 2.0f
// BT.709's 1.099 and 0.018, to the digits at which its two parts meet.
#define REC709_GAIN 1.0992968f
#define REC709_KNEE 0.01805397f
// Colour divided by less than this would overflow.
#define LEAST_ALPHA 1e-20f

const char *const lk_transfer_names[] = {"auto", "linear", "srgb", "rec709", "gamma2.2", "gamma2.4", NULL};

static float gamma_of(lk_transfer transfer) {
    return transfer == LK_TRANSFER_GAMMA22 ? 2.2f : transfer == LK_TRANSFER_GAMMA24 ? 2.4f : 1;
}

static float decode(lk_transfer transfer, float value) {
    if (transfer == LK_TRANSFER_SRGB) return lk_linear_from_srgb(value);
    if (transfer != LK_TRANSFER_REC709) return copysignf(powf(fabsf(value), gamma_of(transfer)), value);
    return value < 4.5f * REC709_KNEE ? value / 4.5f
                                      : powf((value + REC709_GAIN - 1) / REC709_GAIN, 1 / 0.45f);
}

static float encode(lk_transfer transfer, float light) {
    if (transfer == LK_TRANSFER_SRGB) return lk_srgb_from_linear(light);
    if (transfer != LK_TRANSFER_REC709) return powf(light, 1 / gamma_of(transfer));
    return light < REC709_KNEE ? 4.5f * light : REC709_GAIN * powf(light, 0.45f) - (REC709_GAIN - 1);
}

// Encoding is tabulated by the square root of the light, against which every curve is nearly straight.
void lk_transfer_tabulate(lk_transfer_tables *out, lk_transfer transfer) {
    out->transfer = transfer;
    for (int i = 0; i < LK_TRANSFER_STEPS + 2; i++) {
        const float along = (float)i / LK_TRANSFER_STEPS;
        out->decoded[i] = decode(transfer, LOWEST + SPAN * along);
        out->encoded[i] = encode(transfer, along * along);
    }
}

LK_KERNEL static void look_up_transfer(float *restrict values, const float *restrict table, bool rooted,
                                       int count) {
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const float along = rooted ? sqrtf(lk_max(values[i], 0)) : (values[i] - LOWEST) * (1 / SPAN);
        const float at = lk_clamp(along, 0, 1) * LK_TRANSFER_STEPS;
        const int step = (int)at;
        values[i] = lk_mix(table[step], table[step + 1], at - (float)step);
    }
}

LK_KERNEL static void weigh_by_alpha(float *restrict color, const float *restrict alpha, bool divide,
                                     int count) {
    for (int i = 0; !divide && i < count; i++) color[i] *= alpha[i];
    for (int i = 0; divide && i < count; i++) color[i] /= fabsf(alpha[i]) > LEAST_ALPHA ? alpha[i] : 1;
}

void lk_alpha_multiply(float *color, const float *alpha, int count) {
    weigh_by_alpha(color, alpha, false, count);
}
void lk_alpha_divide(float *color, const float *alpha, int count) {
    weigh_by_alpha(color, alpha, true, count);
}

void lk_transfer_decode(const lk_image *image, int y, const lk_transfer_tables *tables, lk_alpha_kind alpha) {
    const bool curved = tables->transfer != LK_TRANSFER_LINEAR;
    float *cover = lk_image_row(image, 3, y);
    for (int x = 0; alpha == LK_ALPHA_NONE && x < image->width; x++) cover[x] = 1;
    if (!curved && alpha != LK_ALPHA_STRAIGHT) return;
    for (int c = 0; c < 3; c++) {
        float *row = lk_image_row(image, c, y);
        if (alpha == LK_ALPHA_PREMULTIPLIED)
            lk_alpha_divide(row, cover, image->width); // such files multiply the codes
        if (curved) look_up_transfer(row, tables->decoded, false, image->width);
        if (alpha) lk_alpha_multiply(row, cover, image->width);
    }
}

void lk_transfer_encode(const lk_image *out, const lk_image *light, int y, const lk_transfer_tables *tables) {
    for (int c = 0; c < out->channels; c++) {
        float *row = lk_image_row(out, c, y);
        memcpy(row, lk_image_row(light, c, y), (size_t)out->width * sizeof *row);
        if (c == 3) break;
        if (out->channels == 4) lk_alpha_divide(row, lk_image_row(light, 3, y), out->width);
        look_up_transfer(row, tables->encoded, true, out->width);
    }
}

LK_KERNEL static void transform_colors(float *restrict r, float *restrict g, float *restrict b,
                                       const float *restrict m, int count) {
    for (int i = 0; i < count; i++) {
        const float x = r[i], y = g[i], z = b[i];
        r[i] = m[0] * x + m[1] * y + m[2] * z;
        g[i] = m[3] * x + m[4] * y + m[5] * z;
        b[i] = m[6] * x + m[7] * y + m[8] * z;
    }
}

void lk_colors_transform(const lk_image *image, int y, const float matrix[9]) {
    transform_colors(lk_image_row(image, 0, y), lk_image_row(image, 1, y), lk_image_row(image, 2, y), matrix,
                     image->width);
}
