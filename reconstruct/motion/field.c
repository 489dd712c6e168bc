#include "reconstruct/motion/field.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/solve/least_squares.h"
#include "core/vision/patches.h"

#include <string.h>

enum { FEWEST_PATCHES = 14, ROUNDS = 4, FITTED_TERMS = LK_MOTION_TERMS + 2 };

// No patch is placed better than this.
static const float least_error_px = 0.01f;

typedef struct {
    float value[FITTED_TERMS];
} terms;

static terms terms_at(const lk_motion_shape *shape, float x_px, float y_px) {
    const float across = (x_px + 0.5f) / shape->width_px, down = (y_px + 0.5f) / shape->height_px;
    const lk_image *relief = &shape->relief;
    const float x = 2 * across - 1, y = 2 * down - 1;
    float at[3] = {0};
    for (int c = 0; c < relief->channels; c++)
        at[c] = lk_image_sample(relief, c, across * (float)relief->width - 0.5f,
                                down * (float)relief->height - 0.5f);
    return (terms){{1, x, y, at[0], x * x, x * y, y * y, x * at[0], y * at[0], at[1], at[2]}};
}

static terms patch_terms(const lk_motion_shape *shape, const lk_image *shifts, size_t index) {
    const size_t column = index % (size_t)shifts->width, row = index / (size_t)shifts->width;
    return terms_at(shape, ((float)column + 0.5f) * LK_PATCH_PX - 0.5f,
                    ((float)row + 0.5f) * LK_PATCH_PX - 0.5f);
}

static float evaluate(const float *coefficients, int count, terms t) {
    float sum = 0;
    for (int k = 0; k < count; k++) sum += coefficients[k] * t.value[k];
    return sum;
}

// One axis's patches while they are fitted.
typedef struct {
    lk_image shift, weight; // borrowed
    lk_image residual;      // borrowed from the result
    lk_image trusted;       // the weight, less for outliers
    lk_image scratch;
    float variance; // of a patch of weight 1
} axis_fit;

// Terms that the patches fix poorly are held toward 0: the curved ones, which only perspective causes,
// the more firmly.
static lk_status solve_terms(float coefficients[FITTED_TERMS], const axis_fit *f,
                             const lk_motion_shape *shape, lk_error *err) {
    static const double expected_px[FITTED_TERMS] = {100, 1, 1, 1, 0.05, 0.05, 0.05, 0.05, 0.05, 0.5, 0.5};
    double normal[FITTED_TERMS][FITTED_TERMS] = {{0}}, pull[FITTED_TERMS] = {0};
    for (size_t i = 0; i < lk_image_area(&f->shift); i++) {
        if (f->trusted.pixels[i] == 0) continue;
        const terms t = patch_terms(shape, &f->shift, i);
        for (int p = 0; p < FITTED_TERMS; p++) {
            const double weighted = (double)f->trusted.pixels[i] * t.value[p];
            pull[p] += weighted * f->shift.pixels[i];
            for (int q = 0; q < FITTED_TERMS; q++) normal[p][q] += weighted * t.value[q];
        }
    }
    for (int p = 0; p < FITTED_TERMS; p++) normal[p][p] += f->variance / (expected_px[p] * expected_px[p]);
    const lk_status status =
        lk_least_squares(pull, NULL, &normal[0][0], FITTED_TERMS, FITTED_TERMS, 1e-12, err);
    for (int p = 0; p < FITTED_TERMS; p++) coefficients[p] = (float)pull[p];
    return status;
}

// The median of a squared normal deviate is 0.455 of its variance.
static float variance_from(const lk_image *squares, const lk_image *weight) {
    return lk_max(lk_image_quantile(squares, weight, 0.5f) / 0.455f,
                  lk_square(least_error_px) * lk_image_quantile(weight, NULL, 0.5f));
}

static lk_status fit_head(float coefficients[FITTED_TERMS], axis_fit *f, const lk_motion_shape *shape,
                          lk_error *err) {
    const size_t count = lk_image_area(&f->shift);
    lk_status status = LK_OK;
    f->variance = lk_image_quantile(&f->weight, NULL, 0.5f);
    for (size_t i = 0; i < count; i++) f->trusted.pixels[i] = f->weight.pixels[i];
    for (int round = 0; round < ROUNDS && !status; round++) {
        status = solve_terms(coefficients, f, shape, err);
        for (size_t i = 0; i < count; i++) {
            f->residual.pixels[i] =
                f->shift.pixels[i] - evaluate(coefficients, FITTED_TERMS, patch_terms(shape, &f->shift, i));
            f->scratch.pixels[i] = f->weight.pixels[i] * lk_square(f->residual.pixels[i]);
        }
        f->variance = variance_from(&f->scratch, &f->weight);
        for (size_t i = 0; i < count; i++)
            f->trusted.pixels[i] = f->weight.pixels[i] / (1 + f->scratch.pixels[i] / (4 * f->variance));
    }
    return status;
}

// A patch that its neighbours bear out is sound, however far from the head's motion; one that none does is
// not. Their disagreement also measures the noise apart from any expression.
static void weigh_by_neighbours(axis_fit *f) {
    const int width = f->shift.width, height = f->shift.height;
    const float usual = lk_image_quantile(&f->weight, NULL, 0.5f);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            float sorted[8];
            int count = 0;
            for (int k = 0; k < 9; k++) {
                const int column = x + k % 3 - 1, row = y + k / 3 - 1;
                if (k == 4 || column < 0 || row < 0 || column >= width || row >= height ||
                    lk_image_row(&f->weight, 0, row)[column] == 0)
                    continue;
                const float value = lk_image_row(&f->residual, 0, row)[column];
                int at = count++;
                for (; at > 0 && sorted[at - 1] > value; at--) sorted[at] = sorted[at - 1];
                sorted[at] = value;
            }
            const size_t i = lk_image_index(&f->shift, x, y);
            const float median = count < 3 ? 0 : 0.5f * (sorted[count / 2] + sorted[(count - 1) / 2]);
            f->scratch.pixels[i] = lk_square(f->residual.pixels[i] - median);
            f->trusted.pixels[i] =
                lk_square(0.7f * median); // a change of expression is steep in proportion to its size
        }
    const float variance_px2 =
        lk_max(lk_image_quantile(&f->scratch, &f->weight, 0.5f) / 0.455f, lk_square(least_error_px));
    f->variance = variance_px2 * usual;
    for (size_t i = 0; i < lk_image_area(&f->shift); i++)
        f->trusted.pixels[i] =
            f->weight.pixels[i] /
            (1 + lk_square(f->scratch.pixels[i] / (9 * variance_px2 + f->trusted.pixels[i])));
}

static lk_status keep_expression(axis_fit *f, lk_error *err) {
    const float sigma = 0.7f, patches_averaged = 4 * LK_PI * sigma * sigma;
    lk_status status;
    weigh_by_neighbours(f);
    LK_TRY(lk_image_blur_weighted(&f->residual, &f->trusted, sigma, &lk_one_thread, err));
    LK_TRY(lk_image_blur(&f->trusted, sigma, &lk_one_thread, err));
    for (size_t i = 0; i < lk_image_area(&f->shift); i++)
        f->scratch.pixels[i] = lk_square(f->residual.pixels[i]) * f->trusted.pixels[i] * patches_averaged;
    LK_TRY(lk_image_blur(&f->scratch, 1, &lk_one_thread, err));
    // Wiener's gain, with the noise counted many times over so that a rigid head gains none.
    const float faint = 0.1f * lk_image_quantile(&f->weight, NULL, 0.5f);
    for (size_t i = 0; i < lk_image_area(&f->shift); i++)
        f->residual.pixels[i] *= lk_max(1 - 14 * f->variance / (f->scratch.pixels[i] + 1e-20f), 0) *
                                 lk_min(f->trusted.pixels[i] / (faint + 1e-20f), 1);
done:
    return status;
}

lk_status lk_motion_fit(lk_motion *out, bool *found, const lk_image *shifts, const lk_motion_shape *shape,
                        lk_error *err) {
    axis_fit f = {0};
    lk_status status;
    *out = (lk_motion){0};
    LK_TRY(lk_image_create(&out->rest, shifts->width, shifts->height, 2, err));
    LK_TRY(lk_image_create(&f.trusted, shifts->width, shifts->height, 1, err));
    LK_TRY(lk_image_create(&f.scratch, shifts->width, shifts->height, 1, err));
    const int count = lk_patch_shifts_found(shifts);
    *found = count >= FEWEST_PATCHES;
    for (int axis = 0; axis < 2 && *found; axis++) {
        f.shift = lk_image_channels(shifts, axis, 1),
        f.weight = lk_image_channels(shifts, LK_SHIFT_WEIGHT + axis, 1);
        f.residual = lk_image_channels(&out->rest, axis, 1);
        float coefficients[FITTED_TERMS];
        LK_TRY(fit_head(coefficients, &f, shape, err));
        memcpy(out->terms[axis], coefficients, sizeof out->terms[axis]);
        LK_TRY(keep_expression(&f, err));
        out->error_px = lk_max(out->error_px, sqrtf(f.variance / lk_image_quantile(&f.weight, NULL, 0.5f) *
                                                    (float)count / (float)(count - LK_MOTION_TERMS)));
        *found = out->error_px < LK_MOTION_MOST_ERROR_PX;
    }
done:
    if (status || !*found) {
        lk_image_free(&out->rest);
        *out = (lk_motion){0};
    }
    lk_image_free(&f.trusted);
    lk_image_free(&f.scratch);
    return status;
}

void lk_motion_add(const lk_image *field, float step_px, const lk_motion *motion,
                   const lk_motion_shape *shape, float gain) {
    for (int y = 0; y < field->height && motion->rest.pixels; y++)
        for (int x = 0; x < field->width; x++) {
            const float x_px = ((float)x + 0.5f) * step_px, y_px = ((float)y + 0.5f) * step_px;
            const terms t = terms_at(shape, x_px - 0.5f, y_px - 0.5f);
            for (int axis = 0; axis < 2; axis++)
                lk_image_row(field, axis, y)[x] +=
                    gain * (evaluate(motion->terms[axis], LK_MOTION_TERMS, t) +
                            lk_image_sample(&motion->rest, axis, x_px / LK_PATCH_PX - 0.5f,
                                            y_px / LK_PATCH_PX - 0.5f));
        }
}

lk_status lk_motion_relief(lk_image *out, const lk_range_map *range, const lk_job *job, lk_error *err) {
    const lk_image *depth_mm = &range->depth_mm;
    const float usual_mm = lk_image_quantile(depth_mm, NULL, 0.5f), limit = lk_range_map_step_limit(range);
    if (usual_mm == 0) return LK_OK;
    lk_image known;
    lk_status status;
    LK_TRY(lk_image_create(&known, depth_mm->width, depth_mm->height, 1, err));
    LK_TRY(lk_image_create(out, depth_mm->width, depth_mm->height, 3, err));
    const size_t width = (size_t)depth_mm->width;
    const float *z = depth_mm->pixels, pixel_mm = usual_mm / (float)range->camera.focal_px[0];
    for (size_t i = 0; i + width < lk_image_area(depth_mm); i++) {
        if (!lk_depths_joined(z[i], z[i + 1], limit) || !lk_depths_joined(z[i], z[i + width], limit))
            continue;
        const lk_vec3 normal = lk_unit((lk_vec3){z[i + 1] - z[i], z[i + width] - z[i], pixel_mm});
        known.pixels[i] = 1;
        lk_image_set3(out, i, (lk_vec3){10 * (usual_mm / z[i] - 1), normal.x, normal.y});
    }
    LK_TRY(lk_image_fill(out, &known, job, err));
    const lk_image normals = lk_image_channels(out, 1, 2);
    LK_TRY(lk_image_blur(&normals, 0.01f * (float)lk_max_int(out->width, out->height), job, err));
done:
    lk_image_free(&known);
    return status;
}
