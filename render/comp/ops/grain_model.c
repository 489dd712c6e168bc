// Second differences cancel a block's shading and leave its grain. Their variance at two spacings gives the
// grain's size, and at a third shows up texture, which unlike grain keeps growing with the spacing.
#include "render/comp/ops/grain_model.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/memory.h"

enum { BLOCK = 16, SPACINGS = 3, MARGIN = 1 << (SPACINGS - 1), LEAST_BLOCKS = 4 };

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

// The size at which the variances at spacings 2 and 1 have that `ratio`; and there the first over the noise's
// own.
static lk_status fit_size(float *size_px, float *gain, float ratio, lk_error *err) {
    float low = 0, high = LK_GRAIN_LARGEST_PX;
    for (int i = 0; i < 12; i++) {
        float taps[LK_GRAIN_TAPS] = {[LK_GRAIN_TAPS / 2] = 1}, at[5];
        *size_px = (low + high) / 2;
        const lk_status status = lk_grain_blur_taps(taps, *size_px, err);
        if (status) return status;
        for (int lag = 0; lag < 5; lag++) at[lag] = lk_grain_overlap(taps, taps, lag);
        *gain = (6 * at[0] - 8 * at[2] + 2 * at[4]) / at[0];
        *(*gain * at[0] < ratio * (6 * at[0] - 8 * at[1] + 2 * at[2]) ? &low : &high) = *size_px;
    }
    return LK_OK;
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
        b->flat[c] = b->opaque && b->variance[c][0] > 1e-8f * lk_square(b->mean[c]) + 1e-20f;
    keep_quiet(all, c, -1, roughness_of, 2);
    for (int level = 0; level < LK_GRAIN_LEVELS; level++) keep_quiet(all, c, level, levelled, 2);
    float sums[LK_GRAIN_LEVELS] = {0}, gain;
    int counts[LK_GRAIN_LEVELS] = {0}, count = 0;
    for (const block *b = all->blocks; b < all->blocks + all->count; b++) {
        if (!b->flat[c]) continue;
        sums[level_of(b, c)] += levelled(b, c), counts[level_of(b, c)]++;
        all->values[count++] = b->variance[c][1] / b->variance[c][0];
    }
    if (!count) return LK_OK;
    const lk_status status = fit_size(&out->size_px[c], &gain, lk_select(all->values, count, 0.5f), err);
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
