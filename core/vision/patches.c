#include "core/vision/patches.h"

#include <stdlib.h>
#include <string.h>

enum {
    LANES = 16,
    LOBES = 3,
    TAPS = 2 * LOBES + 1,
    NEAR_PX = 2,
    MAX_REACH_PX = 24,
    SURVEYED_PATCHES = 96,
    MIDDLE_PATCHES = 4
};

// Chance alone gives a patch about 0.1.
static const float least_correlation = 0.17f;

typedef struct {
    int x, y;
} offset;

typedef struct {
    const float *own, *moved; // the patch's first pixel, and the same in the other texture at the guess
    int stride;
    offset guess;
} patch;

LK_KERNEL static float dot_patches(const float *a, const float *b, ptrdiff_t stride) {
    float sums[LK_PATCH_PX] = {0};
    for (int y = 0; y < LK_PATCH_PX; y++, a += stride, b += stride)
        for (int x = 0; x < LK_PATCH_PX; x++) sums[x] += a[x] * b[x];
    return lk_sum16(sums) + lk_sum16(sums + LANES);
}

static float correlate(const patch *p, int x, int y) {
    return dot_patches(p->own, p->moved + (ptrdiff_t)y * p->stride + x, p->stride);
}

// False if the patch has no texture, or if it or `margin` pixels around its guess lie outside the picture.
static bool place_patch(patch *p, const lk_image *shifts, const lk_image *texture, const lk_image *moved,
                        size_t index, int margin) {
    const int left = (int)(index % (size_t)shifts->width) * LK_PATCH_PX,
              top = (int)(index / (size_t)shifts->width) * LK_PATCH_PX;
    const offset guess = {(int)lrintf(lk_clamp(shifts->pixels[index], -1e6f, 1e6f)),
                          (int)lrintf(lk_clamp(lk_image_plane(shifts, 1)[index], -1e6f, 1e6f))};
    const int right = texture->width - LK_PATCH_PX, bottom = texture->height - LK_PATCH_PX;
    if (left > right || top > bottom || left + guess.x < margin || top + guess.y < margin ||
        left + guess.x + margin > right || top + guess.y + margin > bottom)
        return false;
    *p = (patch){lk_image_row(texture, 0, top) + left, lk_image_row(moved, 0, top + guess.y) + left + guess.x,
                 texture->width, guess};
    return dot_patches(p->own, p->own, p->stride) > 0.02f * LK_PATCH_PX * LK_PATCH_PX;
}

// The correction that suits all the guesses best. Relief lit from two sides also correlates, but with a
// trough or twin peaks, so the peak must stand well above every other swing.
static bool survey(offset *best, const lk_image *shifts, const lk_image *texture, const lk_image *moved,
                   lk_rect area, int reach, const lk_job *job) {
    float sums[2 * MAX_REACH_PX + 1][2 * MAX_REACH_PX + 1] = {{0}};
    patch patches[SURVEYED_PATCHES];
    int count = 0;
    const int step = 1 + (int)sqrtf((float)(area.width * area.height) / SURVEYED_PATCHES);
    for (int y = area.y + step / 2; y < area.y + area.height; y += step)
        for (int x = area.x + step / 2; x < area.x + area.width && count < SURVEYED_PATCHES; x += step)
            count +=
                place_patch(&patches[count], shifts, texture, moved, lk_image_index(shifts, x, y), reach);
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = -reach; y <= reach; y++)
        for (int k = 0; k < count; k++)
            for (int x = -reach; x <= reach; x++) sums[y + reach][x + reach] += correlate(&patches[k], x, y);
    *best = (offset){0};
    for (int y = -reach; y <= reach; y++)
        for (int x = -reach; x <= reach; x++)
            if (sums[y + reach][x + reach] > sums[best->y + reach][best->x + reach]) *best = (offset){x, y};
    float rival = 0;
    for (int y = -reach; y <= reach; y++)
        for (int x = -reach; x <= reach; x++)
            if (abs(x - best->x) > 1 || abs(y - best->y) > 1)
                rival = lk_max(rival, fabsf(sums[y + reach][x + reach]));
    const float peak = sums[best->y + reach][best->x + reach];
    return peak > 1.5f * rival;
}

static void lanczos_taps(float taps[TAPS], float at) {
    float sum = 0;
    for (int k = 0; k < TAPS; k++) {
        const float x = LK_PI * (at - (float)(k - LOBES)), wide = x / (LOBES + 0.5f);
        sum += taps[k] = fabsf(x) < 1e-4f ? 1 : sinf(x) * sinf(wide) / (x * wide);
    }
    for (int k = 0; k < TAPS; k++) taps[k] /= sum;
}

// Moves `at[axis]` to the peak along that axis, by a parabola through three close points of the
// band-limited correlation. A parabola through whole pixels would draw the peak toward them.
static float climb(float at[2], float *height, float around[TAPS][TAPS], int axis) {
    const float step = 0.2f;
    float taps[TAPS], line[TAPS] = {0}, values[3] = {0};
    lanczos_taps(taps, at[!axis]);
    for (int k = 0; k < TAPS; k++)
        for (int j = 0; j < TAPS; j++) line[k] += taps[j] * (axis ? around[k][j] : around[j][k]);
    for (int side = 0; side < 3; side++) {
        lanczos_taps(taps, at[axis] + step * (float)(side - 1));
        for (int k = 0; k < TAPS; k++) values[side] += taps[k] * line[k];
    }
    const float sharpness = lk_max(2 * values[1] - values[0] - values[2], 1e-9f);
    at[axis] = lk_clamp(at[axis] + 0.5f * step * (values[2] - values[0]) / sharpness, -0.8f, 0.8f);
    *height = values[1];
    return sharpness / (step * step);
}

static void measure_patch(const lk_image *shifts, const patch *p, size_t index) {
    enum { REACH = NEAR_PX + LOBES };
    float sums[2 * REACH + 1][2 * REACH + 1], around[TAPS][TAPS];
    offset best = {-NEAR_PX, -NEAR_PX};
    for (int y = -NEAR_PX; y <= NEAR_PX; y++)
        for (int x = -NEAR_PX; x <= NEAR_PX; x++) {
            sums[y + REACH][x + REACH] = correlate(p, x, y);
            if (sums[y + REACH][x + REACH] > sums[best.y + REACH][best.x + REACH]) best = (offset){x, y};
        }
    const float *moved = p->moved + (ptrdiff_t)best.y * p->stride + best.x;
    const float scale =
        1 / sqrtf(dot_patches(p->own, p->own, p->stride) * dot_patches(moved, moved, p->stride) + 1e-12f);
    if (sums[best.y + REACH][best.x + REACH] * scale < 0.5f * least_correlation) return;
    for (int row = 0, y = best.y - LOBES; row < TAPS; row++, y++)
        for (int column = 0, x = best.x - LOBES; column < TAPS; column++, x++)
            around[row][column] = scale * (abs(x) <= NEAR_PX && abs(y) <= NEAR_PX ? sums[y + REACH][x + REACH]
                                                                                  : correlate(p, x, y));
    float at[2] = {0}, sharpness[2], height;
    for (int round = 0; round < 4; round++) sharpness[round % 2] = climb(at, &height, around, round % 2);
    if (height < least_correlation) return;
    const int whole[2] = {p->guess.x + best.x, p->guess.y + best.y};
    for (int axis = 0; axis < 2; axis++) {
        lk_image_plane(shifts, axis)[index] = (float)whole[axis] + at[axis];
        lk_image_plane(shifts, LK_SHIFT_WEIGHT + axis)[index] =
            sharpness[axis] * height / lk_max(1 - height * height, 0.2f);
    }
}

lk_status lk_patch_shifts_create(lk_image *out, const lk_image *texture, lk_error *err) {
    return lk_image_create(out, (texture->width + LK_PATCH_PX - 1) / LK_PATCH_PX,
                           (texture->height + LK_PATCH_PX - 1) / LK_PATCH_PX, LK_SHIFT_CHANNELS, err);
}

bool lk_patch_shifts_measure(const lk_image *shifts, const lk_image *texture, const lk_image *moved,
                             int reach_px, const lk_job *job) {
    const size_t count = lk_image_area(shifts);
    memset(lk_image_plane(shifts, LK_SHIFT_WEIGHT), 0, 2 * count * sizeof(float));
    offset common;
    // A turn spreads the shifts of the whole picture, but not those of its middle.
    const int reach = lk_min_int(reach_px, MAX_REACH_PX),
              side = lk_min_int(MIDDLE_PATCHES, lk_min_int(shifts->width, shifts->height));
    const lk_rect whole = {0, 0, shifts->width, shifts->height},
                  middle = {(whole.width - side) / 2, (whole.height - side) / 2, side, side};
    if (!survey(&common, shifts, texture, moved, whole, reach, job) &&
        !survey(&common, shifts, texture, moved, middle, reach, job))
        return false;
#pragma omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(job))
    for (size_t i = 0; i < count; i++) {
        patch p;
        shifts->pixels[i] += (float)common.x, shifts->pixels[count + i] += (float)common.y;
        if (place_patch(&p, shifts, texture, moved, i, NEAR_PX + LOBES)) measure_patch(shifts, &p, i);
    }
    return true;
}

int lk_patch_shifts_found(const lk_image *shifts) {
    int count = 0;
    for (size_t i = 0; i < lk_image_area(shifts); i++)
        count += lk_image_plane(shifts, LK_SHIFT_WEIGHT)[i] > 0;
    return count;
}
