#include "reconstruct/maps/gradient/gradients.h"

#include "core/image/statistics.h"
#include "reconstruct/maps/gradient/blend.h"
#include "reconstruct/maps/gradient/denoise.h"
#include "reconstruct/maps/gradient/highlights.h"
#include "reconstruct/maps/gradient/leak.h"
#include "reconstruct/maps/gradient/quality.h"
#include "reconstruct/maps/gradient/subsurface.h"

// Variances, in pixels squared: of a sharp lens with its demosaicing, and of bilinear resampling.
static const float lens_variance_px2 = 0.25f, resampling_variance_px2 = 1.0f / 6;

// Scattering is measured, and dots are sought, on a grid about this much finer than the sites': 0.3 mm on a
// face.
enum { SAMPLES_A_SITE = 4 };

typedef struct {
    lk_sites sites;
    lk_loan loan;
    lk_retouch retouch;
    lk_separation separation;
    lk_image transport, roughness, quality;
    lk_pixel_outputs pixels;
} work;

static int sample_step(const lk_sites *sites) {
    int step = 1;
    while (step < LK_TILE_HEIGHT && 2 * step * SAMPLES_A_SITE <= sites->bin) step *= 2;
    return step;
}

static void distrust_unseen(const lk_image *transport, const lk_image *seen) {
    for (size_t i = 0; i < lk_image_area(seen); i++) {
        lk_image_plane(transport, LK_TRANSPORT_TILT_TRUST)[i] *= seen->pixels[i];
        lk_image_plane(transport, LK_TRANSPORT_STRENGTH_TRUST)[i] *= seen->pixels[i];
        lk_image_plane(transport, LK_TRANSPORT_CONFIDENCE)[i] *= lk_mix(0.5f, 1, seen->pixels[i]);
    }
}

// All that is worked out on the coarse grid, before any pixel is solved. A loan changes `in`'s conditions.
static lk_status prepare(work *w, lk_pixel_inputs *in, const lk_rig *rig, const lk_gradient_options *options,
                         const lk_job *job, lk_error *err) {
    const lk_frames *frames = in->frames;
    const lk_conditions *own = in->conditions;
    lk_status status;
    LK_TRY(lk_sites_create(&w->sites, frames, own, options->depth_mm, options->depth_bin, options->draft, job,
                           err));
    LK_TRY(lk_loan_create(&w->loan, &w->sites, frames, own, options->depth_mm, options->depth_bin, job, err));
    if (w->loan.conditions.count) in->conditions = &w->loan.conditions;
    LK_TRY(lk_separation_fit(&w->separation, frames, in->conditions, &w->sites, job, err));
    LK_TRY(lk_transport_create(&w->transport, &w->sites, rig, in->conditions, &w->separation, job, err));
    distrust_unseen(&w->transport, &w->loan.seen);
    if (!frames->camera->has_polarizer_leak) LK_TRY(lk_leak_measure(&w->separation.leak, in, rig, job, err));
    if (options->remove_dots)
        LK_TRY(lk_retouch_create(&w->retouch, frames, own, sample_step(&w->sites), &w->loan,
                                 in->conditions->broad_count, job, err));
done:
    return status;
}

static lk_status solve_pixels(work *w, const lk_maps_sink *sink, lk_image *tilt, const lk_pixel_inputs *in,
                              const lk_job *job, lk_error *err) {
    const lk_camera *camera = &in->frames->camera->camera;
    lk_pixel_outputs *pixels = &w->pixels;
    pixels->sample_step = sample_step(&w->sites);
    const lk_camera sampled = lk_camera_binned(camera, pixels->sample_step);
    lk_status status;
    LK_TRY(lk_image_create(tilt, camera->width, camera->height, 3, err));
    LK_TRY(lk_image_create(&pixels->tilts, camera->width, camera->height, 4, err));
    if (in->conditions->gives_specular)
        LK_TRY(lk_image_create(&pixels->specular, camera->width, camera->height, 2, err));
    // Borrowed frames are blurred on their way, which would pass for scattering.
    if (in->conditions->gives_specular_normals && !w->loan.conditions.count)
        LK_TRY(lk_image_create(&pixels->samples, sampled.width, sampled.height, LK_SAMPLE_CHANNELS, err));
    pixels->measured = lk_image_channels(tilt, 2, 1);
    LK_TRY(lk_pixels_solve(pixels, sink, in, job, err));
    lk_retouch_mark(&pixels->measured, &w->retouch);
    if (in->conditions->gives_specular) {
        LK_TRY(lk_specular_denoise(&pixels->specular, &pixels->measured, job, err));
        LK_TRY(sink->put(sink->context, &(lk_maps){.specular = pixels->specular}, 0, err));
        lk_image_free(&pixels->specular);
    }
done:
    return status;
}

static lk_status blend_normals(const lk_image *tilt, const lk_pixel_outputs *pixels,
                               const lk_gradient_options *options, const lk_job *job, lk_error *err) {
    const float blur_px = sqrtf(lens_variance_px2 + (options->resampled ? resampling_variance_px2 : 0));
    lk_blend blend;
    const lk_status status =
        lk_blend_learn(&blend, &pixels->tilts, &pixels->measured, options->views, blur_px, err);
    return status ? status : lk_blend_apply(tilt, &pixels->tilts, &blend, job, err);
}

static float median_of(const lk_image *image, int channel, const lk_sites *sites) {
    const lk_image plane = lk_image_channels(image, channel, 1);
    return lk_image_quantile(&plane, &sites->subject, 0.5f);
}

static lk_status report(lk_gradient_findings *out, const work *w, lk_error *err) {
    const lk_sites *sites = &w->sites;
    const float leak = w->separation.leak;
    *out = (lk_gradient_findings){
        .leak = leak + (1 - 2 * leak) * median_of(&w->transport, LK_TRANSPORT_LEAK, sites),
        .single_scatter = median_of(&w->separation.local, LK_SEPARATION_SCATTER, sites) / (1 - 2 * leak),
        .roughness = median_of(&w->roughness, 0, sites)};
    if (!w->pixels.samples.pixels) return LK_OK;
    const float site_mm = median_of(&sites->depth_mm, 0, sites) / sites->lens.fx;
    return lk_subsurface_radii(out->scatter_radius_mm, &w->pixels.samples,
                               site_mm * (float)w->pixels.sample_step / (float)sites->bin, err);
}

lk_status lk_gradient_maps(const lk_maps_sink *sink, lk_image *tilt, lk_gradient_findings *findings,
                           const lk_frames *frames, const lk_conditions *conditions, const lk_rig *rig,
                           const lk_gradient_options *options, const lk_job *job, lk_error *err) {
    work w = {0};
    lk_pixel_inputs in = {frames, conditions, &w.separation, &w.sites, &w.transport, &w.loan, &w.retouch};
    lk_status status;
    *tilt = (lk_image){0}, *findings = (lk_gradient_findings){0};
    LK_TRY(prepare(&w, &in, rig, options, job, err));
    LK_TRY(solve_pixels(&w, sink, tilt, &in, job, err));
    LK_TRY(blend_normals(tilt, &w.pixels, options, job, err));
    if (in.conditions->gives_specular) {
        LK_TRY(lk_roughness_from_highlights(&w.roughness, &in, rig, tilt, job, err));
        LK_TRY(report(findings, &w, err));
    }
    LK_TRY(lk_quality_measure(&w.quality, &in, &w.pixels, job, err));
    LK_TRY(lk_quality_apply(sink, &w.pixels.measured, &w.quality, &w.roughness, w.sites.bin, job, err));
done:
    lk_sites_free(&w.sites);
    lk_loan_free(&w.loan);
    lk_retouch_free(&w.retouch);
    lk_image_free(&w.separation.local);
    lk_image_free(&w.transport);
    lk_image_free(&w.roughness);
    lk_image_free(&w.quality);
    lk_image_free(&w.pixels.tilts);
    lk_image_free(&w.pixels.specular);
    lk_image_free(&w.pixels.samples);
    return status;
}
