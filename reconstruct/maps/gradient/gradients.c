#include "reconstruct/maps/gradient/gradients.h"

#include "reconstruct/maps/gradient/blend.h"
#include "reconstruct/maps/gradient/denoise.h"
#include "reconstruct/maps/gradient/pixels.h"

#include <string.h>

// With less specular light than this share of the diffuse, it says nothing of the normals.
static const float least_gloss = 0.005f;

// Variances, in pixels squared: of a sharp lens with its demosaicing, and of bilinear resampling.
static const float lens_variance_px2 = 0.25f, resampling_variance_px2 = 1.0f / 6;

lk_status lk_gradient_maps(const lk_maps_sink *sink, lk_image *tilt, lk_gradient_findings *findings,
                           const lk_frames *frames, const lk_conditions *conditions, const lk_rig *rig,
                           const lk_gradient_options *options, const lk_job *job, lk_error *err) {
    const lk_camera *camera = &frames->camera->camera;
    lk_sites sites = {0};
    lk_separation separation;
    lk_transport transport = {0};
    lk_pixel_outputs pixels = {0};
    lk_blend blend;
    lk_status status;
    *tilt = (lk_image){0};
    LK_TRY(lk_sites_create(&sites, frames, conditions, options->depth_mm, options->depth_bin, job, err));
    LK_TRY(lk_separation_fit(&separation, frames, conditions, sites.frames, &sites.subject, err));
    LK_TRY(lk_transport_create(&transport, &sites, rig, conditions, &separation, job, err));
    *findings = (lk_gradient_findings){separation.leak, separation.single_scatter, transport.roughness};

    LK_TRY(lk_image_create(tilt, camera->width, camera->height, 3, err));
    LK_TRY(lk_image_create(&pixels.tilts, camera->width, camera->height, 4, err));
    if (conditions->gives_specular)
        LK_TRY(lk_image_create(&pixels.specular, camera->width, camera->height, 2, err));
    pixels.measured = lk_image_channels(tilt, 2, 1);
    LK_TRY(lk_pixels_solve(
        &pixels, sink, &(lk_pixel_inputs){frames, conditions, &separation, &sites, &transport}, job, err));
    if (conditions->gives_specular) {
        LK_TRY(lk_specular_denoise(&pixels.specular, &pixels.measured, job, err));
        LK_TRY(sink->put(sink->context, &(lk_maps){.specular = pixels.specular}, 0, err));
        lk_image_free(&pixels.specular);
    }

    if (!conditions->gives_specular_normals || transport.gloss < least_gloss)
        memcpy(pixels.tilts.pixels, lk_image_plane(&pixels.tilts, 2),
               2 * lk_image_area(tilt) * sizeof(float));
    const float blur_px = sqrtf(lens_variance_px2 + (options->resampled ? resampling_variance_px2 : 0));
    LK_TRY(lk_blend_learn(&blend, &pixels.tilts, &pixels.measured, options->views, blur_px, err));
    LK_TRY(lk_blend_apply(tilt, &pixels.tilts, &blend, job, err));
done:
    lk_sites_free(&sites);
    lk_image_free(&transport.channels);
    lk_image_free(&pixels.tilts);
    lk_image_free(&pixels.specular);
    return status;
}
