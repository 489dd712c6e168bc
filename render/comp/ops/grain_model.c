// Second differences cancel a block's shading and leave its grain. Their variances at three spacings give the
// grain's size and its coarse share. Blocks in which they grow faster than in the rest are texture.
#include "render/comp/ops/grain_model.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/memory.h"

enum { BLOCK = 16, SPACINGS = 3, MARGIN = 1 << (SPACINGS - 1), LEAST_BLOCKS = 4, SIZE_STEPS = 150 };

// Beyond this it is likelier shading than grain.
#define MOST_COARSE 0.7f

typedef struct {
    float mean[3], variance[3][SPACINGS]; // at spacings 1, 2 and 4
    float covariance[3];                  // with the next channel, at spacing 2
    bool opaque, flat[3];
} block;

typedef struct {
    block *blocks;
    float *values; // one for each, to work in
    int count;
} survey;

lk_status lk_grain_blur_taps(float taps[LK_GRAIN_TAPS], float sigma_px, lk_error *err) {
    return lk_image_blur(&(lk_image){LK_GRAIN_TAPS, 1, 1, taps}, sigma_px, &lk_one_thread, err);
}

float lk_grain_overlap(const float a[LK_GRAIN_TAPS], const float b[LK_GRAIN_TAPS], int lag) {
    float sum = 0;
    for (int i = lag; i < LK_GRAIN_TAPS; i++) sum += a[i - lag] * b[i];
    return sum;
}

static void sum_differences(block *out, const lk_image *plate, size_t at) {
    const float share = 0.5f / (BLOCK * BLOCK);
    for (int k = 0; k < 2 * SPACINGS; k++) {
        const ptrdiff_t gap = (ptrdiff_t)(k % 2 ? plate->width : 1) << k / 2;
        float differences[3];
        for (int c = 0; c < 3; c++) {
            const float *pixel = lk_image_plane(plate, c) + at;
            differences[c] = pixel[-gap] - 2 * pixel[0] + pixel[gap];
            out->variance[c][k / 2] += share * lk_square(differences[c]);
        }
        for (int c = 0; k / 2 == 1 && c < 3; c++)
            out->covariance[c] += share * differences[c] * differences[(c + 1) % 3];
    }
}

static block measure_block(const lk_image *plate, int left, int top) {
    block out = {.opaque = true};
    for (int i = 0; i < BLOCK * BLOCK; i++) {
        const size_t at = lk_image_index(plate, left + i % BLOCK, top + i / BLOCK);
        out.opaque &= lk_image_plane(plate, 3)[at] > 0.999f;
        for (int c = 0; c < 3; c++) out.mean[c] += lk_image_plane(plate, c)[at] / (BLOCK * BLOCK);
        sum_differences(&out, plate, at);
    }
    return out;
}

static int level_of(const block *b, int c) { return (int)(lk_grain_level(b->mean[c]) + 0.5f); }
static float roughness_of(const block *b, int c) { return b->variance[c][2] / b->variance[c][0]; }

// As photon noise would be at its level's own brightness.
static float levelled(const block *b, int c) {
    return b->variance[c][1] * exp2f((float)level_of(b, c) - lk_grain_level(b->mean[c]));
}

// The flat blocks of that level, or of all if it is -1, that are within `factor` of the quieter ones stay so.
static void keep_quiet(const survey *all, int c, int level, float (*figure)(const block *, int),
                       float factor) {
    int count = 0;
    for (const block *b = all->blocks; b < all->blocks + all->count; b++)
        if (b->flat[c] && (level < 0 || level_of(b, c) == level)) all->values[count++] = figure(b, c);
    const float limit = factor * lk_select(all->values, count, 0.15f);
    for (block *b = all->blocks; b < all->blocks + all->count; b++)
        if (b->flat[c] && (level < 0 || level_of(b, c) == level)) b->flat[c] = figure(b, c) <= limit;
}

// The variance of second differences at each spacing, for noise of variance 1 that was blurred so.
static lk_status find_gains(float gains[SPACINGS], float sigma_px, lk_error *err) {
    float taps[LK_GRAIN_TAPS] = {[LK_GRAIN_TAPS / 2] = 1};
    const lk_status status = lk_grain_blur_taps(taps, sigma_px, err);
    for (int k = 0; k < SPACINGS; k++)
        gains[k] = 6 + (2 * lk_grain_overlap(taps, taps, 2 << k) - 8 * lk_grain_overlap(taps, taps, 1 << k)) /
                           lk_grain_overlap(taps, taps, 0);
    return status;
}

// Fits the size and the coarse share to the variances at spacings 1 and 4 over that at 2. `gain` is that
// one's, for them.
static lk_status fit_shape(lk_grain *out, float *gain, int c, float narrow, float wide, lk_error *err) {
    lk_status status = LK_OK;
    float least = FLT_MAX;
    for (int i = 0; i <= SIZE_STEPS; i++) {
        const float size_px = LK_GRAIN_LARGEST_PX * (float)i / SIZE_STEPS;
        float fine[SPACINGS], coarse[SPACINGS], both[SPACINGS];
        LK_TRY(find_gains(fine, size_px, err));
        LK_TRY(find_gains(coarse, lk_grain_part_size(size_px, 1), err));
        const float lacking = wide * fine[1] - fine[2], spare = coarse[2] - wide * coarse[1];
        const float share = lacking <= 0 ? 0 : lk_min(lacking / (lacking + lk_max(spare, 0)), MOST_COARSE);
        for (int k = 0; k < SPACINGS; k++) both[k] = lk_mix(fine[k], coarse[k], share);
        const float miss =
            lk_square(logf(both[0] / both[1] / narrow)) + lk_square(logf(both[2] / both[1] / wide));
        if (miss < least) least = miss, out->size_px[c] = size_px, out->coarse[c] = share, *gain = both[1];
    }
done:
    return status;
}

// Over the flat blocks, the median of the variance at one spacing over that at spacing 2.
static float median_ratio(const survey *all, int c, int spacing) {
    int count = 0;
    for (const block *b = all->blocks; b < all->blocks + all->count; b++)
        if (b->flat[c]) all->values[count++] = b->variance[c][spacing] / (b->variance[c][1] + FLT_MIN);
    return lk_select(all->values, count, 0.5f);
}

// Noise grows no faster than the light, and hardly falls. A level that breaks this against most of the plate
// is all texture.
static void drop_textured(int counts[LK_GRAIN_LEVELS], const float sums[LK_GRAIN_LEVELS]) {
    int votes[LK_GRAIN_LEVELS] = {0};
    for (int level = 0; level < LK_GRAIN_LEVELS; level++) {
        votes[level] = -counts[level] / 4; // so that a few crushed blocks overrule nothing
        for (int other = 0; counts[level] && other < LK_GRAIN_LEVELS; other++) {
            if (!counts[other] || other == level) continue;
            const float most = 2 * powf(level > other ? 4 : 1.5f, (float)abs(level - other)) * sums[other] /
                               (float)counts[other];
            votes[level] += sums[level] / (float)counts[level] > most ? counts[other] : -counts[other];
        }
    }

    for (int level = 0; level < LK_GRAIN_LEVELS; level++)
        if (votes[level] > 0) counts[level] = 0;
}

// A level that the plate lacks lies between those on either side, or beyond the last goes on as photon noise
// would.
static void fill_levels(float deviations[LK_GRAIN_LEVELS], const float sums[LK_GRAIN_LEVELS],
                        const int counts[LK_GRAIN_LEVELS], int least) {
    for (int level = 0; level < LK_GRAIN_LEVELS; level++) {
        int below = level, above = level;
        while (below >= 0 && counts[below] < least) below--;
        while (above < LK_GRAIN_LEVELS && counts[above] < least) above++;
        if (below < 0 && above == LK_GRAIN_LEVELS) return;
        if (below < 0) below = above;
        if (above == LK_GRAIN_LEVELS) above = below;
        const float from = log2f(sums[below] / (float)counts[below]),
                    to = log2f(sums[above] / (float)counts[above]);
        const float slope = above > below ? (to - from) / (float)(above - below) : 1;
        deviations[level] = exp2f((from + slope * (float)(level - below)) / 2);
    }
}

static lk_status fit_channel(lk_grain *out, const survey *all, int c, lk_error *err) {
    // A block with no noise at all is clipped, or a bar.
    for (block *b = all->blocks; b < all->blocks + all->count; b++)
        b->flat[c] = b->opaque &&
                     lk_min(b->variance[c][0], b->variance[c][1]) > 1e-8f * lk_square(b->mean[c]) + 1e-20f;
    keep_quiet(all, c, -1, roughness_of, 3);
    for (int level = 0; level < LK_GRAIN_LEVELS; level++) keep_quiet(all, c, level, levelled, 4);
    float sums[LK_GRAIN_LEVELS] = {0}, gain = 1;
    int counts[LK_GRAIN_LEVELS] = {0}, count = 0;
    for (const block *b = all->blocks; b < all->blocks + all->count; b++) {
        if (!b->flat[c]) continue;
        sums[level_of(b, c)] += levelled(b, c), counts[level_of(b, c)]++, count++;
    }
    if (!count) return LK_OK;
    const lk_status status = fit_shape(out, &gain, c, median_ratio(all, c, 0), median_ratio(all, c, 2), err);
    if (status) return status;
    for (int level = 0; level < LK_GRAIN_LEVELS; level++) sums[level] /= gain;
    drop_textured(counts, sums);
    fill_levels(out->deviation[c], sums, counts,
                lk_min_int(LEAST_BLOCKS + count / 100, 1 + count / LK_GRAIN_LEVELS / 2));
    return LK_OK;
}

static float find_shared(const survey *all) {
    float sum = 0, count = FLT_MIN;
    for (const block *b = all->blocks; b < all->blocks + all->count; b++)
        for (int c = 0; c < 3; c++)
            if (b->flat[c] && b->flat[(c + 1) % 3])
                sum += b->covariance[c] /
                       (sqrtf(b->variance[c][1]) * sqrtf(b->variance[(c + 1) % 3][1]) + FLT_MIN),
                    count++;
    return lk_clamp(sum / count, 0, 1);
}

lk_status lk_grain_measure(lk_grain *out, const lk_image *plate, const lk_job *job, lk_error *err) {
    *out = (lk_grain){0};
    const int across = lk_max_int(plate->width - 2 * MARGIN, 0) / BLOCK,
              down = lk_max_int(plate->height - 2 * MARGIN, 0) / BLOCK;
    survey all = {.count = across * down};
    lk_status status;
    LK_TRY(LK_ALLOCATE(all.blocks, all.count, err));
    LK_TRY(LK_ALLOCATE(all.values, all.count, err));
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int i = 0; i < all.count; i++)
        all.blocks[i] = measure_block(plate, MARGIN + i % across * BLOCK, MARGIN + i / across * BLOCK);
    for (int c = 0; c < 3; c++) LK_TRY(fit_channel(out, &all, c, err));
    out->shared = find_shared(&all);
done:
    free(all.blocks), free(all.values);
    return status;
}
