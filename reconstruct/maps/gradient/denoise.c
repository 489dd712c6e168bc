#include "reconstruct/maps/gradient/denoise.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"

enum { BIN = 4, CHUNK = 256 };
enum { MEAN, MEAN_SQUARE, NOISE, TRUST, CHANNELS };

// Adds one row to the sums of its blocks. The noise is measured at the finest checkerboard, which no lens
// passes: its nine-point filter multiplies white noise's variance by 36.
LK_KERNEL static void add_row(const lk_image *sums, const lk_image *specular, int y) {
    const float *row = lk_image_row(specular, 0, y), *trust = lk_image_row(specular, 1, y);
    const float *above = lk_image_row(specular, 0, lk_max_int(y - 1, 0));
    const float *below = lk_image_row(specular, 0, lk_min_int(y + 1, specular->height - 1));
    for (int from = 0; from < specular->width; from += CHUNK) {
        const int count = lk_min_int(CHUNK, specular->width - from);
        float terms[CHANNELS][CHUNK] = {{0}}, curve[CHUNK + 2] = {0};
        for (int i = 0, x = from; i < count; i++, x++) curve[i + 1] = above[x] - 2 * row[x] + below[x];
        curve[0] = curve[lk_min_int(2, count)], curve[count + 1] = curve[count - 1];
        for (int i = 0, x = from; i < count; i++, x++) {
            const float weight = trust[x] / (BIN * BIN);
            terms[MEAN][i] = weight * row[x], terms[MEAN_SQUARE][i] = weight * row[x] * row[x],
            terms[TRUST][i] = weight;
            terms[NOISE][i] = weight * lk_square(curve[i] - 2 * curve[i + 1] + curve[i + 2]) * (1.0f / 36);
        }
        for (int c = 0; c < CHANNELS; c++) {
            float *restrict sum = lk_image_row(sums, c, y / BIN) + from / BIN;
            for (ptrdiff_t i = 0; i < (count + BIN - 1) / BIN; i++)
                sum[i] += (terms[c][BIN * i] + terms[c][BIN * i + 1]) +
                          (terms[c][BIN * i + 2] + terms[c][BIN * i + 3]);
        }
    }
}

// Turns the sums into the local mean, and in MEAN_SQUARE the share of a pixel's departure that is signal.
static lk_status local_statistics(const lk_image *sums, const lk_job *job, lk_error *err) {
    const lk_image mean = lk_image_channels(sums, MEAN, 1), trust = lk_image_channels(sums, TRUST, 1);
    const lk_image noise = lk_image_channels(sums, NOISE, 1);
    float *square = lk_image_plane(sums, MEAN_SQUARE);
    lk_status status;
    LK_TRY(lk_image_blur(sums, 0.7f, job, err));
    LK_TRY(lk_image_blur(&noise, 1.5f, job, err));
    for (size_t i = 0; i < lk_image_area(sums); i++) {
        const float scale = 1 / (trust.pixels[i] + 1e-6f);
        mean.pixels[i] *= scale;
        const float variance = square[i] * scale - lk_square(mean.pixels[i]);
        // Half as much again, since a local variance is itself noisy.
        square[i] = lk_max(1 - 1.5f * noise.pixels[i] * scale / lk_max(variance, 1e-20f), 0);
    }
    LK_TRY(lk_image_fill(&mean, &trust, job, err));
done:
    return status;
}

LK_KERNEL static void shrink_row(const lk_image *specular, const lk_image *local, const lk_image *measured,
                                 int y) {
    float *row = lk_image_row(specular, 0, y);
    const float *trust = lk_image_row(specular, 1, y), *wanted = lk_image_row(measured, 0, y);
    for (int from = 0; from < specular->width; from += CHUNK) {
        const int count = lk_min_int(CHUNK, specular->width - from);
        float mean[CHUNK], signal[CHUNK];
        lk_image_expand_row(mean, local, MEAN, BIN, from, y, count);
        lk_image_expand_row(signal, local, MEAN_SQUARE, BIN, from, y, count);
#pragma omp simd
        for (int i = 0; i < count; i++)
            row[from + i] = (wanted[from + i] > 0 ? 1.0f : 0) *
                            lk_max(lk_mix(mean[i], row[from + i], signal[i] * trust[from + i]), 0);
    }
}

lk_status lk_specular_denoise(lk_image *specular, const lk_image *measured, const lk_job *job,
                              lk_error *err) {
    lk_image local;
    lk_status status;
    LK_TRY(lk_image_create(&local, (specular->width + BIN - 1) / BIN, (specular->height + BIN - 1) / BIN,
                           CHANNELS, err));
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int top = 0; top < specular->height; top += BIN)
        for (int y = top; y < lk_min_int(top + BIN, specular->height); y++) add_row(&local, specular, y);
    LK_TRY(local_statistics(&local, job, err));
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < specular->height; y++) shrink_row(specular, &local, measured, y);
    specular->channels = 1;
done:
    lk_image_free(&local);
    return status;
}
