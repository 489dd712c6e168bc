#include "reconstruct/maps/gradient/blend.h"

#include "core/memory.h"
#include "core/solve/least_squares.h"

#include <kiss_fftnd.h>
#include <omp.h>
#include <stdbool.h>

#include <string.h>

enum { PATCH = 48, AREA = PATCH * PATCH, MOST_PATCHES = 160, UNKNOWNS = LK_BLEND_SOURCES * LK_BLEND_LEVELS };

// Each level is the one before, blurred by [1 2 1] / 4 with its taps this far apart.
static const int dilation[LK_BLEND_LEVELS] = {0, 1, 1, 2, 4, 8};
enum { MARGIN = 16, BLOCK_WIDTH = 224, BLOCK_HEIGHT = 128, STRIDE = BLOCK_WIDTH + 2 * MARGIN };

// Cross spectra of the two sources' slopes, along and across each wave vector.
typedef struct {
    double along[AREA][LK_BLEND_SOURCES][LK_BLEND_SOURCES], across[AREA][LK_BLEND_SOURCES][LK_BLEND_SOURCES];
} spectra;

static lk_vec2 frequency_of(int index) {
    const int x = index % PATCH, y = index / PATCH;
    return (lk_vec2){2 * LK_PI / PATCH * (float)(2 * x > PATCH ? x - PATCH : x),
                     2 * LK_PI / PATCH * (float)(2 * y > PATCH ? y - PATCH : y)};
}

// A patch serves if all of it is measured and none of it is steeper than about 48 degrees.
static bool patch_serves(const lk_image *tilts, const lk_image *measured, int left, int top) {
    for (int y = top; y < top + PATCH; y += 3)
        for (int x = left; x < left + PATCH; x += 3) {
            const size_t i = lk_image_index(tilts, x, y);
            if (measured->pixels[i] < 1 ||
                lk_square(lk_image_plane(tilts, 2)[i]) + lk_square(lk_image_plane(tilts, 3)[i]) > 0.2f)
                return false;
        }
    return true;
}

// The spectrum of one source's slopes, as x + i y, about their mean and under a Hann window.
static void transform_patch(kiss_fft_cpx spectrum[AREA], kiss_fftnd_cfg fft, const lk_image *tilts,
                            int source, int left, int top) {
    kiss_fft_cpx slopes[AREA];
    float window[PATCH];
    lk_vec2 mean = {0};
    for (int i = 0; i < PATCH; i++) window[i] = lk_square(sinf(LK_PI * ((float)i + 0.5f) / PATCH));
    for (int i = 0; i < AREA; i++) {
        const float x = lk_image_row(tilts, 2 * source, top + i / PATCH)[left + i % PATCH];
        const float y = lk_image_row(tilts, 2 * source + 1, top + i / PATCH)[left + i % PATCH];
        const float scale = 2 / lk_max(1 - x * x - y * y, 0.3f),
                    share = window[i / PATCH] * window[i % PATCH] * 4 / AREA;
        slopes[i] = (kiss_fft_cpx){x * scale, y * scale};
        mean.x += share * slopes[i].r, mean.y += share * slopes[i].i;
    }
    for (int i = 0; i < AREA; i++) {
        const float weight = window[i / PATCH] * window[i % PATCH];
        slopes[i] = (kiss_fft_cpx){(slopes[i].r - mean.x) * weight, (slopes[i].i - mean.y) * weight};
    }
    kiss_fftnd(fft, slopes, spectrum);
}

static void add_patch(spectra *sums, kiss_fftnd_cfg fft, const lk_image *tilts, int left, int top) {
    kiss_fft_cpx spectrum[LK_BLEND_SOURCES][AREA];
    double power = 1e-12;
    for (int s = 0; s < LK_BLEND_SOURCES; s++) transform_patch(spectrum[s], fft, tilts, s, left, top);
    for (int i = 0; i < AREA; i++) power += lk_square(spectrum[0][i].r) + lk_square(spectrum[0][i].i);
    for (int i = 1; i < AREA; i++) {
        const int opposite = (PATCH - i / PATCH) % PATCH * PATCH + (PATCH - i % PATCH) % PATCH;
        const lk_vec2 k = frequency_of(i);
        const float length = sqrtf(k.x * k.x + k.y * k.y), c = k.x / length, s = k.y / length;
        lk_vec2 along[LK_BLEND_SOURCES], across[LK_BLEND_SOURCES]; // complex
        for (int source = 0; source < LK_BLEND_SOURCES; source++) {
            const kiss_fft_cpx a = spectrum[source][i], b = spectrum[source][opposite];
            const lk_vec2 x = {a.r + b.r, a.i - b.i}, y = {a.i + b.i, b.r - a.r};
            along[source] = (lk_vec2){c * x.x + s * y.x, c * x.y + s * y.y};
            across[source] = (lk_vec2){c * y.x - s * x.x, c * y.y - s * x.y};
        }
        // Every patch has the same say, so that a few creases or hairs do not set the filter for all skin.
        for (int a = 0; a < LK_BLEND_SOURCES; a++)
            for (int b = 0; b < LK_BLEND_SOURCES; b++) {
                sums->along[i][a][b] += (along[a].x * along[b].x + along[a].y * along[b].y) / power;
                sums->across[i][a][b] += (across[a].x * across[b].x + across[a].y * across[b].y) / power;
            }
    }
}

// Returns how many patches went in.
static int measure_spectra(spectra *sums, kiss_fftnd_cfg fft, const lk_image *tilts,
                           const lk_image *measured) {
    const int step = lk_max_int(PATCH / 2, (int)sqrt((double)lk_image_area(tilts) / (3 * MOST_PATCHES)));
    int patches = 0;
    for (int top = 0; top + PATCH <= tilts->height; top += step)
        for (int left = 0; left + PATCH <= tilts->width; left += step)
            if (patch_serves(tilts, measured, left, top)) add_patch(sums, fft, tilts, left, top), patches++;
    return patches;
}

// Wiener's filter within the levels' span. The first source is taken to be unblurred but for the lens.
static lk_status fit_gains(lk_blend *out, const spectra *sums, int views, float blur_px, lk_error *err) {
    double normal[UNKNOWNS][UNKNOWNS] = {{0}}, gains[UNKNOWNS] = {0}, total = 0;
    for (int i = 1; i < AREA; i++) {
        const lk_vec2 k = frequency_of(i);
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
    kiss_fftnd_cfg fft = kiss_fftnd_alloc((const int[]){PATCH, PATCH}, 2, 0, NULL, NULL);
    spectra *sums = NULL;
    lk_status status;
    LK_TRY(fft ? LK_ALLOCATE(sums, 1, err) : lk_fail(err, LK_NO_MEMORY, "out of memory"));
    // Beyond a few views, the error that is left is not independent between them.
    if (measure_spectra(sums, fft, tilts, measured) >= 4)
        LK_TRY(fit_gains(out, sums, lk_min_int(views, 3), blur_px, err));
done:
    kiss_fft_free(fft);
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
