#include "reconstruct/track/smear.h"

#include <string.h>

// Variances, in cells.
#define MOST 5.0f
#define MOST_STEP 0.45f // of diffusion, which is then stable

// What each of xx, xy and yy adds to a value, for a small blur.
LK_INLINE lk_vec3 bends(const float *at, ptrdiff_t row) {
    return (lk_vec3){(at[-1] + at[1]) / 2 - *at, (at[row + 1] + at[-row - 1] - at[row - 1] - at[1 - row]) / 4,
                     (at[-row] + at[row]) / 2 - *at};
}

LK_KERNEL static void diffuse_smear(float *restrict out, const float *restrict in, ptrdiff_t row,
                                    lk_vec3 step) {
#pragma omp simd
    for (ptrdiff_t x = 1; x < row - 1; x++) out[x] = lk_max(in[x] + lk_dot(step, bends(in + x, row)), 0);
}

static lk_vec3 units_of(lk_vec2 cell_px) {
    return (lk_vec3){cell_px.x * cell_px.x, cell_px.x * cell_px.y, cell_px.y * cell_px.y};
}

static lk_vec3 in_cells(lk_smear smear, lk_vec2 cell_px) {
    const lk_vec3 units = units_of(cell_px);
    const float xx = lk_clamp(smear.xx / units.x, 0, MOST), yy = lk_clamp(smear.yy / units.z, 0, MOST),
                most = sqrtf(xx * yy);
    return (lk_vec3){xx, lk_clamp(smear.xy / units.y, -most, most), yy};
}

void lk_smear_apply(const lk_image *image, const lk_image *spare, lk_smear smear, lk_vec2 cell_px) {
    const lk_vec3 whole = in_cells(smear, cell_px);
    const int steps = (int)ceilf(lk_max(whole.x, whole.z) / MOST_STEP);
    for (int step = 0; step < steps; step++) {
        memcpy(spare->pixels, image->pixels, (size_t)image->channels * lk_image_area(image) * sizeof(float));
        for (int c = 0; c < image->channels; c++)
            for (int y = 1; y < image->height - 1; y++)
                diffuse_smear(lk_image_row(image, c, y), lk_image_row(spare, c, y), image->width,
                              lk_scale(whole, 1 / (float)steps));
    }
}

void lk_smear_refine(lk_smear *smear, const lk_image *drawn, const lk_image *difference,
                     const lk_image *weight, lk_vec2 cell_px) {
    lk_vec3 rows[3] = {{1e-6f, 0, 0}, {0, 1e-6f, 0}, {0, 0, 1e-6f}}, right = {0};
    for (size_t i = 0; i < lk_image_area(drawn); i++)
        for (int c = 0; weight->pixels[i] > 0 && c < 3; c++) {
            const lk_vec3 row = bends(lk_image_plane(drawn, c) + i, drawn->width),
                          weighted = lk_scale(row, weight->pixels[i]);
            for (int k = 0; k < 3; k++) rows[k] = lk_add_scaled(rows[k], weighted, (&row.x)[k]);
            right = lk_add_scaled(right, weighted, lk_image_plane(difference, c)[i]);
        }
    const lk_vec3 next = lk_add(in_cells(*smear, cell_px), lk_solve3(rows, right)), units = units_of(cell_px);
    *smear = (lk_smear){lk_clamp(next.x, 0, MOST) * units.x, lk_clamp(next.y, -MOST, MOST) * units.y,
                        lk_clamp(next.z, 0, MOST) * units.z};
}
