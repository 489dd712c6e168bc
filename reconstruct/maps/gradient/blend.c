#include "reconstruct/maps/gradient/blend.h"

#include "core/memory.h"
#include "core/solve/least_squares.h"
#include "reconstruct/maps/gradient/spectra.h"

#include <omp.h>
#include <string.h>

enum { PATCHES = 160, UNKNOWNS = LK_BLEND_SOURCES * LK_BLEND_LEVELS };

// Each level is the one before, blurred by [1 2 1] / 4 with its taps this far apart.
static const int dilation[LK_BLEND_LEVELS] = {0, 1, 1, 2, 4, 8};
enum { MARGIN = 16, BLOCK_WIDTH = 224, BLOCK_HEIGHT = 128, STRIDE = BLOCK_WIDTH + 2 * MARGIN };

// Wiener's filter within the levels' span. The first source is taken to be unblurred but for the lens.
static lk_status fit_gains(lk_blend *out, const lk_spectra *sums, int views, float blur_px, lk_error *err) {
    double normal[UNKNOWNS][UNKNOWNS] = {{0}}, gains[UNKNOWNS] = {0}, total = 0;
    for (int i = 1; i < LK_SPECTRA_AREA; i++) {
        const lk_vec2 k = lk_spectra_frequency(i);
        double level[LK_BLEND_LEVELS] = {1};
        for (int l = 1; l < LK_BLEND_LEVELS; l++)
            level[l] = level[l - 1] * lk_square(cosf(0.5f * k.x * (float)dilation[l]) *
                                                cosf(0.5f * k.y * (float)dilation[l]));
        const double sharpening = fmin(exp(0.5 * lk_square(blur_px) * (k.x * k.x + k.y * k.y)), 3);
        for (int p = 0; p < UNKNOWNS; p++) {
            const int a = p / LK_BLEND_LEVELS;
            gains[p] +=
                level[p % LK_BLEND_LEVELS] * sharpening * (sums->along[i][a][0] - sums->across[i][a][0]);
            for (int q = 0; q < UNKNOWNS; q++) {
                const int b = q / LK_BLEND_LEVELS;
                normal[p][q] += level[p % LK_BLEND_LEVELS] * level[q % LK_BLEND_LEVELS] *
                                (sums->along[i][a][b] - (1 - 1.0 / views) * sums->across[i][a][b]);
            }
        }
        total += sums->along[i][0][0];
    }
    // Broad shape must pass unchanged. It is too broad for a patch to judge, and comes from both alike.
    for (int p = 0; p < UNKNOWNS; p++) {
        gains[p] += total / LK_BLEND_SOURCES;
        for (int q = 0; q < UNKNOWNS; q++)
            normal[p][q] += p / LK_BLEND_LEVELS == q / LK_BLEND_LEVELS ? total : 0;
        normal[p][p] += 1e-5 * total;
    }
    lk_status status = lk_least_squares(gains, NULL, &normal[0][0], UNKNOWNS, UNKNOWNS, 1e-13, err);
    double sum = 0;
    for (int p = 0; p < UNKNOWNS; p++) sum += gains[p];
    for (int p = 0; p < UNKNOWNS; p++)
        out->gain[p / LK_BLEND_LEVELS][p % LK_BLEND_LEVELS] = (float)(gains[p] / sum);
    return status;
}

lk_status lk_blend_learn(lk_blend *out, const lk_image *tilts, const lk_image *measured, int views,
                         float blur_px, lk_error *err) {
    // What serves where there is too little smooth surface to learn from.
    *out = (lk_blend){.gain = {{0, 0.5f}, {0.5f}}};
    lk_spectra *sums = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(sums, 1, err));
    LK_TRY(lk_spectra_measure(sums, tilts, 1, measured, PATCHES, err));
    // Beyond a few views, the error that is left is not independent between them.
    if (sums->patches >= 4) LK_TRY(fit_gains(out, sums, lk_min_int(views, 3), blur_px, err));
done:
    free(sums);
    return status;
}

// out = the level's share of both sources, plus the blur of the `coarser` levels' sum.
LK_KERNEL static void add_level(float *restrict out, const float *restrict coarser,
                                const float *restrict first, const float *restrict second, lk_vec2 gain,
                                ptrdiff_t apart, ptrdiff_t from, ptrdiff_t to) {
    const float *above = coarser - apart * STRIDE, *below = coarser + apart * STRIDE;
#pragma omp simd
    for (ptrdiff_t i = from; i < to; i++) {
        const float corners = (above[i - apart] + above[i + apart]) + (below[i - apart] + below[i + apart]);
        const float edges = (above[i] + below[i]) + (coarser[i - apart] + coarser[i + apart]);
        out[i] = gain.x * first[i] + gain.y * second[i] +
                 (0.0625f * corners + 0.125f * edges + 0.25f * coarser[i]);
    }
}

// Copies a block with its margin, repeating the picture's edge.
static void read_block(const lk_image *block, int plane, const lk_image *image, int channel, int left,
                       int top) {
    const int from = lk_max_int(left - MARGIN, 0), to = lk_min_int(left - MARGIN + STRIDE, image->width);
    for (int y = 0; y < block->height; y++) {
        const float *row = lk_image_row(image, channel, lk_clamp_int(top - MARGIN + y, 0, image->height - 1));
        float *out = lk_image_row(block, plane, y);
        for (int x = left - MARGIN; x < from; x++) *out++ = row[0];
        memcpy(out, row + from, (size_t)(to - from) * sizeof *out);
        out += to - from;
        for (int x = to; x < left - MARGIN + STRIDE; x++) *out++ = row[to - 1];
    }
}

// Horner's rule from the widest level down. The block is treated as one long line: what wraps round its
// sides spoils only the margin.
static void blend_block(const lk_image *tilt, const lk_image *block, const lk_image *tilts,
                        const lk_blend *blend, int axis, int left, int top) {
    read_block(block, 0, tilts, axis, left, top);
    read_block(block, 1, tilts, 2 + axis, left, top);
    const ptrdiff_t area = (ptrdiff_t)lk_image_area(block);
    memset(lk_image_plane(block, 2 + LK_BLEND_LEVELS % 2), 0, (size_t)area * sizeof(float));
    ptrdiff_t spoilt = 0;
    for (int l = LK_BLEND_LEVELS - 1; l >= 0; l--) {
        const int apart = l + 1 < LK_BLEND_LEVELS ? dilation[l + 1] : 0;
        spoilt += (ptrdiff_t)apart * (STRIDE + 1);
        add_level(lk_image_plane(block, 2 + l % 2), lk_image_plane(block, 2 + (l + 1) % 2), block->pixels,
                  lk_image_plane(block, 1), (lk_vec2){blend->gain[0][l], blend->gain[1][l]}, apart, spoilt,
                  area - spoilt);
    }
    for (int y = top; y < lk_min_int(top + BLOCK_HEIGHT, tilt->height); y++)
        memcpy(lk_image_row(tilt, axis, y) + left, lk_image_row(block, 2, y - top + MARGIN) + MARGIN,
               (size_t)lk_min_int(BLOCK_WIDTH, tilt->width - left) * sizeof(float));
}

lk_status lk_blend_apply(const lk_image *tilt, const lk_image *tilts, const lk_blend *blend,
                         const lk_job *job, lk_error *err) {
    const int threads = lk_job_threads(job);
    lk_image blocks; // for each thread: the two sources, and two sums in turn
    lk_status status = lk_image_create(&blocks, STRIDE, BLOCK_HEIGHT + 2 * MARGIN, 4 * threads, err);
    if (status) return status;
#pragma omp parallel for collapse(3) schedule(dynamic, 4) num_threads(threads)
    for (int axis = 0; axis < 2; axis++)
        for (int top = 0; top < tilt->height; top += BLOCK_HEIGHT)
            for (int left = 0; left < tilt->width; left += BLOCK_WIDTH) {
                const lk_image block = lk_image_channels(&blocks, 4 * omp_get_thread_num(), 4);
                blend_block(tilt, &block, tilts, blend, axis, left, top);
            }
    lk_image_free(&blocks);
    return LK_OK;
}
