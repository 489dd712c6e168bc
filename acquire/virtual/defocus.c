#include "acquire/virtual/defocus.h"

#include "core/image/filter.h"

#define SENSOR_LENGTH_MM 36.0f

lk_status lk_defocus_map(lk_image *out, const lk_image *depth_mm, const lk_camera *camera, float f_number,
                         float focus_mm, const lk_job *job, lk_error *err) {
    const float focal_px = (float)camera->focal_px[0],
                side_px = (float)lk_max_int(camera->width, camera->height);
    const float aperture_mm = focal_px * SENSOR_LENGTH_MM / side_px / f_number;
    lk_image known = {0};
    lk_status status;
    LK_TRY(lk_image_create(out, camera->width, camera->height, 1, err));
    LK_TRY(lk_image_create(&known, camera->width, camera->height, 1, err));
    for (size_t i = 0; i < lk_image_area(out); i++) {
        if (depth_mm->pixels[i] <= 0) continue;
        known.pixels[i] = 1;
        out->pixels[i] =
            lk_min(aperture_mm * focal_px * fabsf(1 / focus_mm - 1 / depth_mm->pixels[i]), side_px) / 4;
    }
    LK_TRY(lk_image_fill(out, &known, job, err));
done:
    lk_image_free(&known);
    return status;
}

// Moves each pixel toward `layer`, by how far its own variance lies past half of the layer's.
static void blend_layer(const lk_image *image, const lk_image *layer, float layer_px2, float sharpest_px2,
                        const lk_image *defocus, const lk_job *job) {
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (size_t i = 0; i < lk_image_area(image); i++) {
        float share = lk_clamp(2 * (sharpest_px2 + lk_square(defocus->pixels[i])) / layer_px2 - 1, 0, 1);
        for (int c = 0; c < image->channels; c++)
            lk_image_plane(image, c)[i] =
                lk_mix(lk_image_plane(image, c)[i], lk_image_plane(layer, c)[i], share);
    }
}

// Each pixel mixes the two layers that bracket it, from a stack whose variances double.
lk_status lk_defocus_blur(const lk_image *image, float sharpest_px, const lk_image *defocus,
                          const lk_job *job, lk_error *err) {
    float widest_px = 0;
    for (size_t i = 0; i < lk_image_area(defocus); i++) widest_px = lk_max(defocus->pixels[i], widest_px);
    const float sharpest_px2 = lk_square(sharpest_px);
    const int layers = (int)ceilf(log2f(1 + lk_square(widest_px) / sharpest_px2));
    lk_image sharp = {0}, layer = {0};
    lk_status status;
    if (layers) LK_TRY(lk_image_copy(&sharp, image, err));
    LK_TRY(lk_image_blur(image, sharpest_px, job, err));
    for (int i = 1; i <= layers; i++) {
        const float layer_px2 = ldexpf(sharpest_px2, i);
        lk_image_free(&layer);
        LK_TRY(lk_image_copy(&layer, &sharp, err));
        LK_TRY(lk_image_blur(&layer, sqrtf(layer_px2), job, err));
        blend_layer(image, &layer, layer_px2, sharpest_px2, defocus, job);
    }
done:
    lk_image_free(&layer);
    lk_image_free(&sharp);
    return status;
}
