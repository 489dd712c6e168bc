#include "render/comp/ops/warp.h"

// Toward a horizon the footprint grows without end; past this it aliases instead.
enum { WIDEST_PX = 64, MAX_TAPS = 6 * WIDEST_PX + 8 };

typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));

LK_INLINE quad cubic_weights(float t) {
    return (quad){lk_sieve_cubic(1 + t), lk_sieve_cubic(t), lk_sieve_cubic(1 - t), lk_sieve_cubic(2 - t)};
}

// The usual case: four by four pixels, all within the source.
LK_INLINE quad sample_cubic(const lk_image *source, double x, double y) {
    const int left = (int)x, top = (int)y, width = source->width;
    const quad across = cubic_weights((float)(x - left)), down = cubic_weights((float)(y - top));
    quad out;
    for (int c = 0; c < 4; c++) {
        const float *at = lk_image_row(source, c, top - 1) + left - 1;
        const quad sum =
            across *
            ((*(const quad *)at * down[0] + *(const quad *)(at + width) * down[1]) +
             (*(const quad *)(at + 2 * width) * down[2] + *(const quad *)(at + 3 * width) * down[3]));
        out[c] = (sum[0] + sum[1]) + (sum[2] + sum[3]);
    }
    return out;
}

// `weights` has room to be padded to whole vectors, and so has the source to the right of the taps.
LK_INLINE quad sum_within(const lk_image *source, float weights[2][MAX_TAPS], const int first[2],
                          const int count[2]) {
    for (int i = count[0]; i % 4; i++) weights[0][i] = 0;
    quad out;
    for (int c = 0; c < 4; c++) {
        quad sum = {0};
        for (int i = 0; i < count[0]; i += 4) {
            const float *top = lk_image_row(source, c, first[1]) + first[0] + i;
            quad column = {0};
            for (int j = 0; j < count[1]; j++)
                column += *(const quad *)(top + j * source->width) * weights[1][j];
            sum += column * *(const quad *)(weights[0] + i);
        }
        out[c] = (sum[0] + sum[1]) + (sum[2] + sum[3]);
    }
    return out;
}

LK_INLINE quad sample_any(const lk_image *source, const double at[2], const double scale[2],
                          const lk_warp_options *options) {
    const int size[2] = {source->width, source->height};
    float weights[2][MAX_TAPS];
    int first[2], count[2];
    quad out = {0};
    for (int i = 0; i < 2; i++) {
        const double reach = 3 * scale[i];
        if (!options->repeat_edge && !(at[i] > -reach && at[i] < size[i] + reach)) return out;
    }
    for (int i = 0; i < 2; i++)
        count[i] = lk_sieve_weights(weights[i], &first[i], options->filter,
                                    at[i] < size[i] + MAX_TAPS ? (at[i] > -MAX_TAPS ? at[i] : -MAX_TAPS)
                                                               : size[i] + MAX_TAPS,
                                    scale[i]);
    if (first[0] >= 0 && first[1] >= 0 && first[0] + count[0] + 3 <= size[0] &&
        first[1] + count[1] <= size[1])
        return sum_within(source, weights, first, count);
    const size_t area = lk_image_area(source);
    for (int j = 0; j < count[1]; j++)
        for (int i = 0; i < count[0]; i++) {
            const int x = lk_clamp_int(first[0] + i, 0, size[0] - 1),
                      y = lk_clamp_int(first[1] + j, 0, size[1] - 1);
            if (!options->repeat_edge && (x != first[0] + i || y != first[1] + j)) continue;
            const float *pixel = lk_image_row(source, 0, y) + x;
            out += (quad){pixel[0], pixel[area], pixel[2 * area], pixel[3 * area]} *
                   (weights[0][i] * weights[1][j]);
        }
    return out;
}

LK_KERNEL static void warp_picture_row(lk_rgba_row out, int width, int y, const lk_image *source,
                                       const double m[3][3], const lk_warp_options *options) {
    for (int x = 0; x < width; x++) {
        const double depth = m[2][0] * x + m[2][1] * y + m[2][2], inverse = 1 / depth;
        double at[2], squares[2];
        for (int i = 0; i < 2; i++) {
            at[i] = (m[i][0] * x + m[i][1] * y + m[i][2]) * inverse;
            const double by_x = (m[i][0] - at[i] * m[2][0]) * inverse,
                         by_y = (m[i][1] - at[i] * m[2][1]) * inverse;
            squares[i] = by_x * by_x + by_y * by_y;
        }
        const bool narrow =
            squares[0] < 1.1 && squares[1] < 1.1 && options->filter == LK_SIEVE_CUBIC; // within 5%, no wider
        quad value = {0};
        if (depth > 1e-9 && narrow && at[0] >= 1 && at[1] >= 1 && at[0] < source->width - 2 &&
            at[1] < source->height - 2) {
            value = sample_cubic(source, at[0], at[1]);
        } else if (depth > 1e-9) {
            double scale[2];
            for (int i = 0; i < 2; i++)
                scale[i] = narrow ? 1 : lk_clamp(sqrtf((float)squares[i]), 1, WIDEST_PX);
            value = sample_any(source, at, scale, options);
        }
        out.r[x] = value[0], out.g[x] = value[1], out.b[x] = value[2], out.a[x] = value[3];
    }
}

void lk_picture_warp(const lk_step *step, const lk_image *source, lk_homography out_from_source,
                     const lk_warp_options *options) {
    lk_homography inverse;
    const lk_homography source_from_out =
        lk_homography_invert(&inverse, out_from_source) ? inverse : (lk_homography){0};
    LK_EACH_ROW
    for (int y = 0; y < step->out.height; y++) {
        warp_picture_row(lk_rgba_at(&step->out, y), step->out.width, y, source, source_from_out.m, options);
        if (options->clamp) lk_sieve_clamp_row(&step->out, y);
    }
}
