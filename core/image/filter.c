#include "core/image/filter.h"

#include "core/memory.h"

#include <omp.h>
#include <stdbool.h>
#include <string.h>

enum { MAX_RADIUS = 12, GROUP = 4, RUN = 16, CHUNK = 256 };

// Wider blurs are done on a coarser grid. Three sigmas fit in MAX_RADIUS.
static const float widest_direct_sigma_px = 4;

// out = keep * base + the sum over GROUP taps of taps[k] * (before[k] + after[k]). `base` may be `out`.
LK_KERNEL static void add_taps(float *out, const float *base, float keep, const float *const *before,
                               const float *const *after, const float *taps, int count) {
    const float *a0 = before[0], *a1 = before[1], *a2 = before[2], *a3 = before[3];
    const float *b0 = after[0], *b1 = after[1], *b2 = after[2], *b3 = after[3];
    const float t0 = taps[0], t1 = taps[1], t2 = taps[2], t3 = taps[3];
#pragma omp simd
    for (int i = 0; i < count; i++)
        out[i] = keep * base[i] + (t0 * (a0[i] + b0[i]) + t1 * (a1[i] + b1[i])) +
                 (t2 * (a2[i] + b2[i]) + t3 * (a3[i] + b3[i]));
}

static void weigh_rows(float *out, const float *const *before, const float *const *after, const float *taps,
                       int radius, int count) {
    add_taps(out, before[0], taps[0], before + 1, after + 1, taps + 1, count);
    for (int k = 1 + GROUP; k <= radius; k += GROUP)
        add_taps(out, out, 1, before + k, after + k, taps + k, count);
}

// Gives the radius, in whole groups.
static int gaussian_taps(float taps[MAX_RADIUS + 1], float sigma_px) {
    int radius = lk_clamp_int((int)ceilf(3 * sigma_px), 1, MAX_RADIUS);
    float sum = 1;
    taps[0] = 1;
    for (int k = 1; k <= radius; k++) {
        taps[k] = expf(-0.5f * lk_square((float)k / sigma_px));
        sum += 2 * taps[k];
    }
    for (int k = 0; k <= MAX_RADIUS; k++) taps[k] = k <= radius ? taps[k] / sum : 0;
    return (radius + GROUP - 1) / GROUP * GROUP;
}

static lk_status blur_directly(const lk_image *image, float sigma_px, const lk_job *job, lk_error *err) {
    float taps[MAX_RADIUS + 1];
    const int radius = gaussian_taps(taps, sigma_px), width = image->width, height = image->height;
    lk_image across = {0}, padded = {0};
    lk_status status;
    LK_TRY(lk_image_create(&across, width, height, 1, err));
    LK_TRY(lk_image_create(&padded, width + 2 * radius, lk_job_threads(job), 1, err));
#pragma omp parallel num_threads(padded.height)
    for (int c = 0; c < image->channels; c++) {
        const float *before[MAX_RADIUS + 1], *after[MAX_RADIUS + 1];
        float *line = lk_image_row(&padded, 0, omp_get_thread_num()) + radius;
#pragma omp for
        for (int y = 0; y < height; y++) {
            memcpy(line, lk_image_row(image, c, y), (size_t)width * sizeof *line);
            for (int k = 0; k <= radius; k++) {
                line[-k] = line[0], line[width - 1 + k] = line[width - 1];
                before[k] = line - k, after[k] = line + k;
            }
            weigh_rows(lk_image_row(&across, 0, y), before, after, taps, radius, width);
        }
#pragma omp for
        for (int y = 0; y < height; y++) {
            for (int k = 0; k <= radius; k++) {
                before[k] = lk_image_row(&across, 0, lk_max_int(y - k, 0));
                after[k] = lk_image_row(&across, 0, lk_min_int(y + k, height - 1));
            }
            weigh_rows(lk_image_row(image, c, y), before, after, taps, radius, width);
        }
    }
done:
    lk_image_free(&across);
    lk_image_free(&padded);
    return status;
}

lk_status lk_image_blur(const lk_image *image, float sigma_px, const lk_job *job, lk_error *err) {
    if (sigma_px <= 0) return LK_OK;
    if (sigma_px <= widest_direct_sigma_px) return blur_directly(image, sigma_px, job, err);
    // Binning and expanding blur too: together by a quarter of a bin squared, in variance.
    int bin = (int)(sigma_px / 2);
    lk_image coarse;
    lk_status status;
    LK_TRY(lk_image_bin(&coarse, image, bin, job, err));
    LK_TRY(blur_directly(&coarse, sqrtf(lk_square(sigma_px / (float)bin) - 0.25f), job, err));
    lk_image_expand(image, &coarse, bin, job);
done:
    lk_image_free(&coarse);
    return status;
}

LK_KERNEL static void weigh_row(float *restrict row, const float *restrict weight, bool divide, int count) {
#pragma omp simd
    for (int i = 0; i < count; i++) row[i] *= !divide ? weight[i] : weight[i] > 1e-30f ? 1 / weight[i] : 0;
}

static void weigh(const lk_image *image, const lk_image *weight, bool divide, const lk_job *job) {
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < image->height; y++)
        for (int c = 0; c < image->channels; c++)
            weigh_row(lk_image_row(image, c, y), lk_image_row(weight, 0, y), divide, image->width);
}

lk_status lk_image_blur_weighted(const lk_image *image, const lk_image *weight, float sigma_px,
                                 const lk_job *job, lk_error *err) {
    lk_image total;
    lk_status status;
    LK_TRY(lk_image_copy(&total, weight, err));
    weigh(image, weight, false, job);
    LK_TRY(lk_image_blur(image, sigma_px, job, err));
    LK_TRY(lk_image_blur(&total, sigma_px, job, err));
    weigh(image, &total, true, job);
done:
    lk_image_free(&total);
    return status;
}

LK_KERNEL static void bin_row(float *restrict out, float *restrict sums, const float *restrict top, int width,
                              int rows, int bin) {
    memcpy(sums, top, (size_t)width * sizeof *sums);
    for (int k = 1; k < rows; k++) {
        const float *restrict row = top + (size_t)k * (size_t)width;
#pragma omp simd
        for (int i = 0; i < width; i++) sums[i] += row[i];
    }
    const float share = 1 / (float)(bin * rows);
    int x = 0;
    if (bin == 2) {
#pragma omp simd
        for (ptrdiff_t i = 0; i < width / 2; i++) out[i] = (sums[2 * i] + sums[2 * i + 1]) * share;
        out += width / 2, x = width / 2 * 2;
    }
    for (; x < width; x += bin) {
        int columns = lk_min_int(bin, width - x);
        float sum = 0;
        for (int k = 0; k < columns; k++) sum += sums[x + k];
        *out++ = columns == bin ? sum * share : sum / (float)(columns * rows);
    }
}

lk_status lk_image_bin(lk_image *out, const lk_image *image, int bin, const lk_job *job, lk_error *err) {
    lk_image sums = {0};
    lk_status status;
    LK_TRY(lk_image_create(out, (image->width + bin - 1) / bin, (image->height + bin - 1) / bin,
                           image->channels, err));
    LK_TRY(lk_image_create(&sums, image->width, lk_job_threads(job), 1, err));
#pragma omp parallel for num_threads(sums.height)
    for (int y = 0; y < out->height; y++)
        for (int c = 0; c < image->channels; c++)
            bin_row(lk_image_row(out, c, y), lk_image_row(&sums, 0, omp_get_thread_num()),
                    lk_image_row(image, c, y * bin), image->width, lk_min_int(bin, image->height - y * bin),
                    bin);
done:
    lk_image_free(&sums);
    if (status) lk_image_free(out);
    return status;
}

// Up to CHUNK pixels. Each interval between two binned pixels is written in whole runs, which the next
// interval overwrites where they overshoot, so that any bin gets full vectors.
LK_KERNEL static void expand_chunk(float *restrict out, const float *restrict above,
                                   const float *restrict below, float share_below, int width, int bin, int x,
                                   int count) {
    float line[CHUNK + RUN];
    const float inverse = 1 / (float)bin, centre = 0.5f * (float)(bin - 1);
    int interval = lk_image_interval(x, bin), column = lk_max_int(interval, 0);
    float left = lk_mix(above[column], below[column], share_below);
    for (int at = 0; at < count; interval++) {
        column = lk_min_int(interval + 1, width - 1);
        float right = lk_mix(above[column], below[column], share_below), slope = (right - left) * inverse;
        int end = lk_min_int((interval + 1) * bin + bin / 2 - x, count);
        for (; at < end; at += RUN) {
            float from = (float)(x + at - interval * bin) - centre;
#pragma omp simd
            for (int k = 0; k < RUN; k++) line[at + k] = left + slope * (from + (float)k);
        }
        at = end, left = right;
    }
    memcpy(out, line, (size_t)count * sizeof *out);
}

void lk_image_expand_row(float *out, const lk_image *binned, int channel, int bin, int x, int y, int count) {
    int top = lk_image_interval(y, bin);
    float share_below = ((float)(y - top * bin) - 0.5f * (float)(bin - 1)) / (float)bin;
    const float *above = lk_image_row(binned, channel, lk_max_int(top, 0));
    const float *below = lk_image_row(binned, channel, lk_min_int(top + 1, binned->height - 1));
    for (int at = 0; at < count; at += CHUNK)
        expand_chunk(out + at, above, below, share_below, binned->width, bin, x + at,
                     lk_min_int(CHUNK, count - at));
}

void lk_image_expand(const lk_image *out, const lk_image *binned, int bin, const lk_job *job) {
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < out->height; y++)
        for (int c = 0; c < out->channels; c++)
            lk_image_expand_row(lk_image_row(out, c, y), binned, c, bin, 0, y, out->width);
}

LK_KERNEL static void fill_row(float *restrict weighted, const float *restrict weight,
                               const float *restrict surroundings, int count) {
#pragma omp simd
    for (int i = 0; i < count; i++) weighted[i] += (1 - weight[i]) * surroundings[i];
}

// Turns means over blocks of four into an image whose weight is full if any of the four was.
static void saturate(const lk_image *weighted, const lk_image *weight) {
    for (size_t i = 0; i < lk_image_area(weight); i++) {
        float gain = 1 / lk_max(weight->pixels[i], 0.25f);
        weight->pixels[i] *= gain;
        for (int c = 0; c < weighted->channels; c++) lk_image_plane(weighted, c)[i] *= gain;
    }
}

// Pull and push: gaps take their values from ever coarser copies of the image.
// NOLINTNEXTLINE(misc-no-recursion): one level for each halving
static lk_status fill_weighted(const lk_image *weighted, const lk_image *weight, const lk_job *job,
                               lk_error *err) {
    if (lk_image_area(weight) == 1) {
        weigh(weighted, weight, true, job);
        return LK_OK;
    }
    lk_image coarse = {0}, coarse_weight = {0};
    lk_status status;
    LK_TRY(lk_image_bin(&coarse, weighted, 2, job, err));
    LK_TRY(lk_image_bin(&coarse_weight, weight, 2, job, err));
    saturate(&coarse, &coarse_weight);
    LK_TRY(fill_weighted(&coarse, &coarse_weight, job, err));
#pragma omp parallel for num_threads(lk_job_threads(job)) if (weight->height > 64)
    for (int y = 0; y < weight->height; y++)
        for (int c = 0; c < weighted->channels; c++)
            for (int x = 0; x < weight->width; x += CHUNK) {
                float surroundings[CHUNK];
                int count = lk_min_int(CHUNK, weight->width - x);
                lk_image_expand_row(surroundings, &coarse, c, 2, x, y, count);
                fill_row(lk_image_row(weighted, c, y) + x, lk_image_row(weight, 0, y) + x, surroundings,
                         count);
            }
done:
    lk_image_free(&coarse);
    lk_image_free(&coarse_weight);
    return status;
}

lk_status lk_image_fill(const lk_image *image, const lk_image *weight, const lk_job *job, lk_error *err) {
    weigh(image, weight, false, job);
    return fill_weighted(image, weight, job, err);
}
