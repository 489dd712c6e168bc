#include "render/comp/ops/matte.h"

#include "core/image/filter.h"
#include "core/image/marks.h"

#include <string.h>

#define SOLID 0.95f

// Moves each pixel `share` of the way to the greatest of `sign` times its four or eight neighbours.
LK_KERNEL static void grow_matte_row(float *restrict out, const float *const rows[3], float sign,
                                     bool corners, float share, int count) {
    const float *above = rows[0], *here = rows[1], *below = rows[2], *upper = corners ? above : here,
                *lower = corners ? below : here;
#pragma omp simd
    for (int x = 0; x < count; x++) out[x] = lk_max(lk_max(sign * above[x], sign * below[x]), sign * here[x]);
#pragma omp simd
    for (int x = 1; x < count; x++)
        out[x] = lk_max(lk_max(out[x], sign * here[x - 1]), lk_max(sign * upper[x - 1], sign * lower[x - 1]));
#pragma omp simd
    for (int x = 1; x < count; x++)
        out[x - 1] = lk_max(lk_max(out[x - 1], sign * here[x]), lk_max(sign * upper[x], sign * lower[x]));
#pragma omp simd
    for (int x = 0; x < count; x++) out[x] = here[x] * (1 - share) + sign * out[x] * share;
}

// Steps to four neighbours and to eight, in turn, make an octagon.
lk_status lk_matte_reshape(const lk_image *matte, float grow_px, float soften_px, lk_step *step,
                           lk_error *err) {
    if (grow_px == 0) return lk_image_blur(matte, soften_px, step->job, err);
    lk_image before;
    const lk_status status = lk_step_scratch(&before, step, matte, 1, err);
    if (status) return status;
    for (int done = 0; (float)done < fabsf(grow_px); done++) {
        memcpy(before.pixels, matte->pixels, lk_image_area(matte) * sizeof(float));
        LK_EACH_ROW
        for (int y = 0; y < matte->height; y++) {
            const float *rows[3];
            for (int k = 0; k < 3; k++)
                rows[k] = lk_image_row(&before, 0, lk_clamp_int(y + k - 1, 0, matte->height - 1));
            grow_matte_row(lk_image_row(matte, 0, y), rows, copysignf(1, grow_px), done % 2,
                           lk_min(fabsf(grow_px) - (float)done, 1), matte->width);
        }
    }
    return lk_image_blur(matte, soften_px, step->job, err);
}

static lk_rect bounds_of(lk_patch patch, int width) {
    int left = width, right = 0, first = patch.cells[0], last = first;
    for (const int *cell = patch.cells; cell < patch.cells + patch.count; cell++) {
        left = lk_min_int(left, *cell % width), right = lk_max_int(right, *cell % width);
        first = lk_min_int(first, *cell), last = lk_max_int(last, *cell);
    }
    return (lk_rect){left, first / width, right - left + 1, last / width - first / width + 1};
}

// `distance` is from the nearest solid pixel.
static bool is_apart(lk_patch patch, const lk_image *distance, float least_px) {
    for (int i = 0; i < patch.count; i++)
        if (distance->pixels[patch.cells[i]] < least_px) return false;
    return true;
}

// Sets to `ground` the small patches that differ from it. With a `distance`, only those that stand apart.
static void clear_patches(const lk_image *matte, const lk_image *work, float ground, float size_px,
                          const lk_image *distance) {
    const lk_image marks = lk_image_channels(work, 0, 1);
    for (size_t i = 0; i < lk_image_area(matte); i++) marks.pixels[i] = matte->pixels[i] != ground ? 1 : 0;
    lk_patch_walk walk = {.marks = &marks, .queue = (int *)lk_image_plane(work, 1)};
    for (lk_patch patch; lk_patch_next(&patch, &walk);) {
        if ((float)patch.count > size_px * size_px) continue;
        const lk_rect bounds = bounds_of(patch, matte->width);
        if ((float)lk_max_int(bounds.width, bounds.height) > size_px ||
            (distance && !is_apart(patch, distance, size_px / 4)))
            continue;
        for (int i = 0; i < patch.count; i++) matte->pixels[patch.cells[i]] = ground;
    }
}

lk_status lk_matte_despot(const lk_image *matte, float spot_px, float marker_px, lk_step *step,
                          lk_error *err) {
    if (spot_px < 1 && marker_px < 1) return LK_OK;
    lk_image work;
    const lk_status status = lk_step_scratch(&work, step, matte, 3, err);
    if (status) return status;
    for (int ground = 0; spot_px >= 1 && ground <= 1; ground++)
        clear_patches(matte, &work, (float)ground, spot_px, NULL);
    if (marker_px < 1) return LK_OK;
    const lk_image distance = lk_image_channels(&work, 2, 1);
    for (size_t i = 0; i < lk_image_area(matte); i++) distance.pixels[i] = matte->pixels[i] >= SOLID ? 1 : 0;
    lk_marks_to_distance(&distance);
    clear_patches(matte, &work, 0, marker_px, &distance);
    return LK_OK;
}
