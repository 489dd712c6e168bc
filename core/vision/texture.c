#include "core/vision/texture.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"

#include <string.h>

// Relative detail weaker than this is not raised.
static const float faintest_detail = 0.003f;

typedef enum { RELATIVE, REMAINDER, SQUARE, NORMALIZE } step;

// Each step combines a row of the texture so far with the same row of a blurred copy, and leaves in the
// copy what is to be blurred next. `least` is added to whatever a step divides by.
LK_KERNEL static void texture_step(float *restrict value, float *restrict blurred, step which, float least,
                                   int count) {
    if (which == RELATIVE)
        for (int i = 0; i < count; i++)
            blurred[i] = value[i] = (value[i] - blurred[i]) / (lk_max(blurred[i], 0) + least);
    if (which == REMAINDER)
        for (int i = 0; i < count; i++) blurred[i] = value[i] -= blurred[i];
    if (which == SQUARE)
        for (int i = 0; i < count; i++) blurred[i] = lk_square(value[i]);
    if (which == NORMALIZE)
        for (int i = 0; i < count; i++) value[i] /= blurred[i] = sqrtf(blurred[i] + lk_square(least));
}

static void apply(const lk_image *value, const lk_image *blurred, step which, float least,
                  const lk_job *job) {
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < value->height; y++)
        texture_step(lk_image_row(value, 0, y), lk_image_row(blurred, 0, y), which, least, value->width);
}

typedef struct {
    float wide_px, fine_px, even_px;
} widths;

// Both come in holding the first high pass.
static lk_status finish(const lk_image *value, const lk_image *blurred, widths w, float faintest,
                        const lk_job *job, lk_error *err) {
    lk_status status;
    LK_TRY(lk_image_blur(blurred, w.wide_px, job, err));
    apply(value, blurred, REMAINDER, 0, job);
    // The finest detail is aliased, and does not move with the subject.
    LK_TRY(lk_image_blur(value, w.fine_px, job, err));
    apply(value, blurred, SQUARE, 0, job);
    LK_TRY(lk_image_blur(blurred, w.even_px, job, err));
    apply(value, blurred, NORMALIZE, faintest, job);
done:
    return status;
}

static lk_status clear_outline(const lk_image *texture, const lk_image *scratch, const lk_image *picture,
                               float dark, const lk_job *job, lk_error *err) {
    for (size_t i = 0; i < lk_image_area(texture); i++)
        scratch->pixels[i] =
            lk_dot(lk_image_get3(picture, i), (lk_vec3){1, 1, 1}) < dark ? 1 : lk_image_plane(picture, 3)[i];
    const lk_status status = lk_image_blur(scratch, 6, job, err);
    for (size_t i = 0; i < lk_image_area(texture); i++)
        texture->pixels[i] *= lk_smoothstep(0.12f, 0.03f, scratch->pixels[i]);
    return status;
}

lk_status lk_texture_extract(lk_image *out, const lk_image *picture, lk_texture_options options,
                             const lk_job *job, lk_error *err) {
    // What is wider than this is taken to be lighting.
    const float wide_px = options.unbinned ? 1.5f : 1.1f;
    lk_image blurred = {0};
    lk_status status;
    LK_TRY(lk_image_create(out, picture->width, picture->height, 1, err));
    LK_TRY(lk_image_create(&blurred, picture->width, picture->height, 1, err));
    // The colours' sum is quietest, and nearly even under colour fringes.
#pragma omp parallel for simd num_threads(lk_job_threads(job))
    for (size_t i = 0; i < lk_image_area(out); i++)
        blurred.pixels[i] = out->pixels[i] = lk_dot(lk_image_get3(picture, i), (lk_vec3){1, 1, 1});
    const float dark = 0.1f * lk_image_quantile(out, NULL, 0.9f) + 1e-12f;
    // Twice high-passed, since once leaves too much of a fringe.
    LK_TRY(lk_image_blur(&blurred, wide_px, job, err));
    apply(out, &blurred, RELATIVE, dark, job);
    LK_TRY(finish(out, &blurred, (widths){wide_px, 0.63f * wide_px, 2}, faintest_detail, job, err));
    if (options.inner) LK_TRY(clear_outline(out, &blurred, picture, dark, job, err));
done:
    lk_image_free(&blurred);
    if (status) lk_image_free(out);
    return status;
}

lk_status lk_texture_band(const lk_image *plane, const lk_image *strength, float wide_px, float faintest,
                          const lk_job *job, lk_error *err) {
    memcpy(strength->pixels, plane->pixels, lk_image_area(plane) * sizeof(float));
    const lk_status status = lk_image_blur(strength, wide_px, job, err);
    if (status) return status;
    apply(plane, strength, REMAINDER, 0, job);
    return finish(plane, strength, (widths){wide_px, 0.3f * wide_px, 1.2f * wide_px}, faintest, job, err);
}
