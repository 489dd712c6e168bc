#include "reconstruct/surface/fusion.h"

#include "core/image/depth_mesh.h"
#include "reconstruct/surface/backdrop.h"
#include "reconstruct/surface/emboss.h"
#include "reconstruct/surface/extend.h"
#include "reconstruct/surface/relief.h"
#include "reconstruct/surface/stitch.h"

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

typedef struct {
    lk_fusion *out;
    lk_normal_view *views;
    const lk_fusion_options *options;
    const lk_job *job;
    int count;                         // of pieces, which may be 1 here
    lk_image plain_mm[LK_MAX_CAMERAS]; // each piece by stereo alone, if the detail is to be scaled
} work;

static lk_status share_out(work *w, lk_error *err) {
    const lk_fusion_options *options = w->options;
    lk_part parts[LK_MAX_CAMERAS];
    lk_status status;
    LK_TRY(lk_parts_choose(parts, &w->count, w->views, options->view_count, options->reference, w->job, err));
    if (w->count == 1) goto done;
    for (int p = 0; p < w->count; p++)
        if (options->gives_normals[parts[p].view])
            LK_TRY(lk_range_map_extend(&w->views[parts[p].view], w->job, err));
    LK_TRY(lk_parts_draw(parts, w->count, w->views, w->job, err));
    for (int p = 0; p < w->count && options->kind == LK_SURFACE_EMBOSSED; p++)
        LK_TRY(lk_range_map_distrust_rim(w->views[parts[p].view].range, w->job, err));
done:
    for (int p = 0; p < w->count; p++) w->out->pieces[p].part = parts[p];
    return status;
}

// The first piece has its view's whole grid. A later one is embossed as one more view, with no normals.
static lk_status emboss_piece(work *w, int index, const lk_range_map *range, lk_error *err) {
    const int view_count = w->options->view_count;
    lk_piece *piece = &w->out->pieces[index];
    lk_normal_view measuring[LK_MAX_CAMERAS + 1];
    for (int v = 0; v < view_count; v++) {
        measuring[v] = w->views[v];
        if (!w->options->gives_normals[v]) measuring[v].tilt = (lk_image){0};
    }
    measuring[view_count] = (lk_normal_view){.camera = &piece->camera, .range = range};
    if (w->options->detail != 1) {
        if (lk_image_create(&w->plain_mm[index], piece->camera.width, piece->camera.height, 1, err))
            return LK_NO_MEMORY;
        lk_range_map_expand(&w->plain_mm[index], range, w->job);
    }
    return lk_emboss(&piece->depth_mm, measuring, view_count + 1, index ? view_count : piece->part.view,
                     w->job, err);
}

static lk_status shape_piece(work *w, int index, lk_error *err) {
    const bool embossed = w->options->kind == LK_SURFACE_EMBOSSED;
    lk_piece *piece = &w->out->pieces[index];
    const lk_normal_view *view = &w->views[piece->part.view];
    piece->camera = *w->out->camera;
    piece->range_bin = embossed ? view->range->bin : 1;
    piece->step_limit = lk_range_map_step_limit(view->range);
    lk_range_map cropped = {0};
    const lk_range_map *range = index ? &cropped : view->range;
    lk_status status;
    LK_TRY(lk_job_check(w->job, err));
    if (index) LK_TRY(lk_piece_crop(piece, &cropped, view, embossed, w->job, err));
    LK_TRY(embossed ? emboss_piece(w, index, range, err)
                    : lk_image_copy(&piece->depth_mm, &range->depth_mm, err));
    if (index) LK_TRY(lk_piece_bend(w->out->pieces, index, w->job, err));
done:
    lk_range_map_free(&cropped);
    return status;
}

// A later piece's normals replace an earlier one's, which it overlaps only to take over.
static lk_status share_normals(const work *w, int index, lk_error *err) {
    const lk_piece *piece = &w->out->pieces[index];
    lk_normal_view *own = &w->views[piece->part.view],
                   cropped = {.camera = &piece->camera, .range = own->range};
    lk_normal_view *source = index ? &cropped : own;
    if (!source->tilt.pixels &&
        lk_image_create(&source->tilt, piece->camera.width, piece->camera.height, 3, err))
        return LK_NO_MEMORY;
    lk_view_adopt_surface(source, &piece->depth_mm, w->job);
    for (const lk_normal_view *view = w->views; view < w->views + w->options->view_count; view++)
        if (view != source && view->tilt.pixels)
            lk_view_adopt_reference(view, source, &piece->depth_mm, w->job);
    lk_image_free(&cropped.tilt);
    return LK_OK;
}

static lk_status scale_detail(const work *w, int index, lk_error *err) {
    const lk_image *plain_mm = &w->plain_mm[index];
    float *depth_mm = w->out->pieces[index].depth_mm.pixels;
    for (size_t i = 0; i < lk_image_area(plain_mm); i++)
        depth_mm[i] = plain_mm->pixels[i] > 0 && depth_mm[i] > 0
                          ? lk_mix(plain_mm->pixels[i], depth_mm[i], w->options->detail)
                          : 0;
    return index ? lk_piece_bend(w->out->pieces, index, w->job, err) : LK_OK;
}

static lk_status fuse_views(work *w, lk_error *err) {
    const lk_fusion_options *options = w->options;
    const bool embossed = options->kind == LK_SURFACE_EMBOSSED;
    lk_fusion *out = w->out;
    lk_status status;
    LK_TRY(lk_job_step(w->job, embossed ? "Embossing" : "Joining the views", 0.7, err));
    LK_TRY(share_out(w, err));
    for (int p = 0; p < w->count; p++) LK_TRY(shape_piece(w, p, err));
    for (int p = 0; embossed && p < w->count; p++) LK_TRY(share_normals(w, p, err));
    for (int p = 0; embossed && options->detail != 1 && p < w->count; p++) LK_TRY(scale_detail(w, p, err));
    if (w->count == 1) {
        out->depth_mm = out->pieces[0].depth_mm, out->pieces[0].depth_mm = (lk_image){0};
        goto done;
    }
    LK_TRY(lk_image_copy(&out->depth_mm, &out->pieces[0].depth_mm, err));
    for (int p = 0; p < w->count; p++) lk_piece_cut(out->pieces, p, w->job);
    out->piece_count = w->count;
done:
    for (int p = 0; p < w->count; p++) lk_image_free(&w->plain_mm[p]);
    return status;
}

lk_status lk_fusion_build(lk_fusion *out, lk_normal_view *views, const lk_fusion_options *options,
                          const lk_job *job, lk_error *err) {
    const lk_normal_view *reference = &views[options->reference];
    *out = (lk_fusion){.camera = reference->camera};
    if (options->kind == LK_SURFACE_RELIEF)
        return integrate_relief(out, reference, options->albedo, job, err);
    if (options->kind == LK_SURFACE_STEREO) {
        out->camera = &reference->range->camera;
        out->steepest = lk_range_map_step_limit(reference->range) * (float)out->camera->focal_px[0];
    }
    return fuse_views(&(work){out, views, options, .job = job}, err);
}

// A camera's pixels to a millimetre, about the stage's origin.
static float pixels_per_mm(const lk_camera *camera) {
    const lk_lens lens = lk_camera_lens(camera);
    return lens.fx / lk_max(lk_length(lens.eye_mm), 1);
}

lk_status lk_fusion_mesh(lk_mesh *out, const lk_fusion *surface, int stride, const lk_job *job,
                         lk_error *err) {
    lk_depth_mesh_options options = {.stride = stride, .steepest = surface->steepest};
    if (!surface->piece_count)
        return lk_mesh_from_depth(out, surface->camera, &surface->depth_mm, &options, job, err);
    lk_mesh meshes[LK_MAX_CAMERAS] = {0};
    lk_status status;
    *out = (lk_mesh){0};
    for (int p = 0; p < surface->piece_count; p++) {
        const lk_piece *piece = &surface->pieces[p];
        const float finer =
            lk_clamp(pixels_per_mm(&piece->camera) / pixels_per_mm(surface->camera), 0.1f, 10);
        if (stride > 1) options.stride = (int)lroundf((float)stride * finer);
        LK_TRY(lk_mesh_from_depth(&meshes[p], &piece->camera, &piece->depth_mm, &options, job, err));
    }
    LK_TRY(lk_stitch(out, meshes, surface->piece_count, job, err));
done:
    for (int p = 0; p < surface->piece_count; p++) lk_mesh_free(&meshes[p]);
    return status;
}

void lk_fusion_free(lk_fusion *surface) {
    lk_image_free(&surface->depth_mm);
    for (int p = 0; p < LK_MAX_CAMERAS; p++) lk_piece_free(&surface->pieces[p]);
    *surface = (lk_fusion){0};
}
