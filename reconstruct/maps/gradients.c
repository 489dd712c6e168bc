#include "reconstruct/maps/gradients.h"

#include "reconstruct/maps/blend.h"
#include "reconstruct/maps/denoise.h"
#include "reconstruct/maps/pixels.h"

#include <string.h>

// With less specular light than this share of the diffuse, it says nothing of the normals.
static const float least_gloss = 0.005f;

// Variances, in pixels squared: of a sharp lens with its demosaicing, and of bilinear resampling.
#define lens_variance_px2 0.3f
static const float resampling_variance_px2 = 1.0f / 6;

static lk_status create_maps(lk_maps *maps, const lk_camera *camera, const lk_conditions *conditions,
                             lk_error *err) {
    lk_status status;
    LK_TRY(lk_image_create(&maps->albedo, camera->width, camera->height, 3, err));
    LK_TRY(lk_image_create(&maps->flat, camera->width, camera->height, 3, err));
    if (conditions->gives_specular)
        LK_TRY(lk_image_create(&maps->specular, camera->width, camera->height, 2, err));
    for (int c = 0; c < 3 && conditions->gives_normals; c++)
        LK_TRY(lk_image_create(&maps->diffuse_normal[c], camera->width, camera->height, 3, err));
done:
    return status;
}

lk_status lk_gradient_maps(lk_maps *maps, lk_image *tilt, lk_gradient_findings *findings,
                           const lk_frames *frames, const lk_conditions *conditions, const lk_rig *rig,
                           const lk_gradient_options *options, const lk_job *job, lk_error *err) {
    const lk_camera *camera = &frames->camera->camera;
    lk_sites sites = {0};
    lk_separation separation;
    lk_transport transport = {0};
    lk_image tilts = {0};
    lk_blend blend;
    lk_status status;
    *maps = (lk_maps){0}, *tilt = (lk_image){0};
    LK_TRY(lk_sites_create(&sites, frames, conditions, options->depth_mm, options->depth_bin, job, err));
    LK_TRY(lk_separation_fit(&separation, frames, conditions, sites.frames, &sites.subject, err));
    LK_TRY(lk_transport_create(&transport, &sites, rig, conditions, &separation, job, err));
    *findings = (lk_gradient_findings){separation.leak, separation.single_scatter, transport.roughness};

    LK_TRY(create_maps(maps, camera, conditions, err));
    LK_TRY(lk_image_create(&tilts, camera->width, camera->height, 4, err));
    LK_TRY(lk_image_create(tilt, camera->width, camera->height, 3, err));
    const lk_image measured = lk_image_channels(tilt, 2, 1);
    LK_TRY(lk_pixels_solve(maps, &tilts, &measured,
                           &(lk_pixel_inputs){frames, conditions, &separation, &sites, &transport}, job,
                           err));
    if (conditions->gives_specular) LK_TRY(lk_specular_denoise(&maps->specular, &measured, job, err));

    if (!conditions->gives_specular_normals || transport.gloss < least_gloss)
        memcpy(tilts.pixels, lk_image_plane(&tilts, 2), 2 * lk_image_area(&tilts) * sizeof(float));
    const float blur_px = sqrtf(lens_variance_px2 + (options->resampled ? resampling_variance_px2 : 0));
    LK_TRY(lk_blend_learn(&blend, &tilts, &measured, options->views, blur_px, err));
    LK_TRY(lk_blend_apply(tilt, &tilts, &blend, job, err));
done:
    lk_sites_free(&sites);
    lk_image_free(&transport.channels);
    lk_image_free(&tilts);
    return status;
}
