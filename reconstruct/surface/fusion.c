#include "reconstruct/surface/fusion.h"

#include "core/image/depth_mesh.h"
#include "reconstruct/surface/backdrop.h"
#include "reconstruct/surface/emboss.h"
#include "reconstruct/surface/relief.h"

static lk_status integrate_relief(lk_fusion *out, const lk_normal_view *view, const lk_image *albedo,
                                  const lk_job *job, lk_error *err) {
    lk_image normals = {0}, backdrop = {0};
    lk_status status;
    LK_TRY(lk_job_step(job, "Integrating the normals", 0.7, err));
    LK_TRY(lk_image_create(&normals, view->tilt.width, view->tilt.height, 3, err));
    lk_view_get_normals(&normals, view, job);
    LK_TRY(lk_backdrop_find(&backdrop, albedo, job, err));
    LK_TRY(lk_backdrop_clear(&normals, &backdrop, job, err));
    LK_TRY(lk_relief_integrate(&out->depth_mm, view->camera, &normals, job, err));
done:
    lk_image_free(&normals);
    lk_image_free(&backdrop);
    return status;
}

static lk_status emboss_surface(lk_fusion *out, lk_normal_view *views, const lk_fusion_options *options,
                                const lk_job *job, lk_error *err) {
    lk_normal_view *reference = &views[options->reference], measuring[LK_MAX_CAMERAS];
    lk_image plain_mm = {0};
    lk_status status;
    LK_TRY(lk_job_step(job, "Embossing", 0.7, err));
    for (int c = 0; c < options->view_count; c++) {
        measuring[c] = views[c];
        if (!options->gives_normals[c]) measuring[c].tilt = (lk_image){0};
    }
    if (options->detail != 1) {
        LK_TRY(lk_image_create(&plain_mm, reference->camera->width, reference->camera->height, 1, err));
        lk_range_map_expand(&plain_mm, reference->range, job);
    }
    LK_TRY(lk_emboss(&out->depth_mm, measuring, options->view_count, options->reference, job, err));
    if (!reference->tilt.pixels)
        LK_TRY(lk_image_create(&reference->tilt, out->depth_mm.width, out->depth_mm.height, 3, err));
    lk_view_adopt_surface(reference, &out->depth_mm, job);
    for (int c = 0; c < options->view_count; c++)
        if (c != options->reference && views[c].tilt.pixels)
            lk_view_adopt_reference(&views[c], reference, &out->depth_mm, job);
    for (size_t i = 0; i < lk_image_area(&plain_mm); i++) {
        float *depth_mm = &out->depth_mm.pixels[i];
        *depth_mm = plain_mm.pixels[i] > 0 && *depth_mm > 0
                        ? lk_mix(plain_mm.pixels[i], *depth_mm, options->detail)
                        : 0;
    }
done:
    lk_image_free(&plain_mm);
    return status;
}

lk_status lk_fusion_build(lk_fusion *out, lk_normal_view *views, const lk_fusion_options *options,
                          const lk_job *job, lk_error *err) {
    const lk_normal_view *reference = &views[options->reference];
    *out = (lk_fusion){.camera = reference->camera};
    if (options->kind == LK_SURFACE_RELIEF)
        return integrate_relief(out, reference, options->albedo, job, err);
    if (options->kind == LK_SURFACE_EMBOSSED) return emboss_surface(out, views, options, job, err);
    out->camera = &reference->range->camera;
    out->steepest = lk_range_map_step_limit(reference->range) * (float)out->camera->focal_px[0];
    return lk_image_copy(&out->depth_mm, &reference->range->depth_mm, err);
}

lk_status lk_fusion_mesh(lk_mesh *out, const lk_fusion *surface, const lk_job *job, lk_error *err) {
    return lk_mesh_from_depth(out, surface->camera, &surface->depth_mm,
                              &(lk_depth_mesh_options){.steepest = surface->steepest}, job, err);
}

void lk_fusion_free(lk_fusion *surface) {
    lk_image_free(&surface->depth_mm);
    *surface = (lk_fusion){0};
}
