#include "reconstruct/reconstruct.h"

#include "core/formats/ply.h"
#include "core/geometry/depth_mesh.h"
#include "core/image/statistics.h"
#include "core/image/write.h"
#include "core/memory.h"
#include "core/output.h"
#include "reconstruct/maps/gradients.h"
#include "reconstruct/maps/point_lights.h"
#include "reconstruct/plan.h"
#include "reconstruct/preview.h"
#include "reconstruct/surface/emboss.h"
#include "reconstruct/surface/relief.h"
#include "reconstruct/surface/stereo.h"

#include <stdio.h>
#include <string.h>

enum { PHOTOGRAPH_PANEL_PX = 900 };

// Only one camera's maps are in memory at a time. Its range map and tilt outlive them.
typedef struct {
    const lk_take *take;
    const lk_job *job;
    lk_scan *scan;
    lk_plan plan;
    lk_output output;
    lk_preview preview;
    lk_scan_view *listed[LK_MAX_CAMERAS]; // NULL for a camera that is not in the take
    lk_range_map ranges[LK_MAX_CAMERAS];
    lk_normal_view views[LK_MAX_CAMERAS];
    lk_image depth_mm; // the surface, on the grid of `surface_camera`
    const lk_camera *surface_camera;
} work;

lk_scan_settings lk_reconstruct_defaults(void) { return (lk_scan_settings){.detail = 1}; }

static void list_views(work *w) {
    for (int c = 0; c < w->take->rig.camera_count; c++) {
        const lk_rig_camera *camera = &w->take->rig.cameras[c];
        w->views[c] = (lk_normal_view){.camera = &camera->camera, .range = &w->ranges[c]};
        if (!w->plan.cameras[c].in_take) continue;
        w->listed[c] = &w->scan->views[w->scan->view_count++];
        *w->listed[c] = (lk_scan_view){.camera = camera->camera, .orientation = 1};
        memcpy(w->listed[c]->name, camera->name, sizeof camera->name);
    }
}

// An empty map is left out.
static lk_status write_map(work *w, int camera, lk_map map, const lk_image *image, lk_error *err) {
    static const lk_panel panels[LK_MAP_COUNT] = {[LK_MAP_ALBEDO] = LK_PANEL_DIFFUSE,
                                                  [LK_MAP_SPECULAR] = LK_PANEL_SPECULAR,
                                                  [LK_MAP_NORMAL_SPECULAR] = LK_PANEL_NORMALS};
    if (!image->pixels) return LK_OK;
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(
        lk_output_path(path, &w->output, err, "views/%s/%s.exr", w->listed[camera]->name, lk_map_name(map)));
    LK_TRY(lk_image_write_exr(path, image, w->job, err));
    w->listed[camera]->has_map[map] = true;
    if (camera == w->plan.reference && panels[map] != LK_PANEL_PHOTOGRAPH)
        LK_TRY(lk_preview_set_image(&w->preview, panels[map], image, w->job, err));
done:
    return status;
}

// The most natural picture that a camera took: evenly lit, with its highlights.
static int most_natural(const lk_frame *const *frames, int count) {
    int best = 0;
    float best_score = -1;
    for (int f = 0; f < count; f++) {
        const bool even = frames[f]->light == LK_LIGHT_FULL || frames[f]->light == LK_LIGHT_PROJECTOR;
        const float score = (even ? 4.0f : 0) + (frames[f]->polarization != LK_CROSS ? 2.0f : 0) -
                            fabsf((float)f / (float)count - 0.5f);
        if (score > best_score) best = f, best_score = score;
    }
    return best;
}

static lk_status preview_photograph(work *w, const lk_frames *frames, lk_error *err) {
    const lk_camera *camera = &frames->camera->camera;
    const int bin = lk_max_int(1, lk_max_int(camera->width, camera->height) / PHOTOGRAPH_PANEL_PX);
    lk_image picture;
    lk_status status;
    LK_TRY(lk_frames_binned(&picture, frames, most_natural(frames->frames, frames->count), bin, w->job, err));
    const float(*m)[3] = frames->srgb_from_camera;
    for (size_t i = 0; i < lk_image_area(&picture); i++) {
        const lk_vec3 rgb = lk_image_get3(&picture, i);
        lk_image_set3(&picture, i,
                      (lk_vec3){lk_dot(rgb, (lk_vec3){m[0][0], m[0][1], m[0][2]}),
                                lk_dot(rgb, (lk_vec3){m[1][0], m[1][1], m[1][2]}),
                                lk_dot(rgb, (lk_vec3){m[2][0], m[2][1], m[2][2]})});
    }
    picture.channels = 3;
    w->preview.orientation = frames->orientation;
    LK_TRY(lk_preview_set_image(&w->preview, LK_PANEL_PHOTOGRAPH, &picture, w->job, err));
done:
    lk_image_free(&picture);
    return status;
}

static lk_status solve_maps(lk_maps *maps, work *w, int camera, const lk_frames *frames, lk_error *err) {
    const lk_range_map *range = &w->ranges[camera];
    const lk_image *depth_mm = range->depth_mm.pixels ? &range->depth_mm : NULL;
    lk_normal_view *view = &w->views[camera];
    lk_status status;
    if (w->plan.cameras[camera].method == LK_MAPS_POINT_LIGHTS) {
        LK_TRY(lk_point_light_maps(maps, frames, &w->take->rig, depth_mm, range->bin, w->job, err));
        LK_TRY(lk_image_create(&view->tilt, view->camera->width, view->camera->height, 3, err));
        lk_view_set_normals(view, &maps->normal, w->job);
        return LK_OK;
    }
    const lk_gradient_options options = {depth_mm, range->bin,
                                         .views = w->plan.stereo ? lk_max_int(w->plan.normal_views, 1) : 1,
                                         .resampled = w->plan.stereo && camera != w->plan.reference};
    lk_gradient_findings found;
    LK_TRY(lk_gradient_maps(maps, &view->tilt, &found, frames, &w->plan.cameras[camera].conditions,
                            &w->take->rig, &options, w->job, err));
    w->listed[camera]->polarizer_leak = found.leak, w->listed[camera]->single_scatter = found.single_scatter;
    w->listed[camera]->roughness = found.roughness;
done:
    return status;
}

// A camera with no maps still gives its orientation, and perhaps the preview's photograph.
static int list_frames(const lk_frame **listed, const work *w, int camera) {
    int count = lk_plan_map_frames(listed, &w->plan, w->take, camera);
    if (count) return count;
    for (int f = 0; f < w->take->frame_count; f++)
        if (w->take->frames[f].camera == camera) listed[count++] = &w->take->frames[f];
    listed[0] = listed[most_natural(listed, count)];
    return 1;
}

static lk_status measure_view(work *w, int camera, lk_error *err) {
    const lk_frame **listed = NULL;
    lk_frames frames = {0};
    lk_maps maps = {0};
    lk_status status;
    LK_TRY(LK_ALLOCATE(listed, w->take->frame_count, err));
    LK_TRY(lk_frames_read(&frames, w->take, listed, list_frames(listed, w, camera), w->job, err));
    w->listed[camera]->orientation = frames.orientation;
    if (camera == w->plan.reference) LK_TRY(preview_photograph(w, &frames, err));
    if (w->plan.cameras[camera].method == LK_MAPS_NONE) goto done;
    if (w->plan.stereo && !w->ranges[camera].depth_mm.pixels)
        LK_TRY(lk_range_map_transfer(&w->ranges[camera], w->views[camera].camera,
                                     &w->ranges[w->plan.reference], w->job, err));
    LK_TRY(solve_maps(&maps, w, camera, &frames, err));
    lk_frames_free(&frames);
    LK_TRY(write_map(w, camera, LK_MAP_ALBEDO, &maps.albedo, err));
    LK_TRY(write_map(w, camera, LK_MAP_FLAT, &maps.flat, err));
    LK_TRY(write_map(w, camera, LK_MAP_SPECULAR, &maps.specular, err));
    for (int c = 0; c < 3; c++)
        LK_TRY(write_map(w, camera, (lk_map)(LK_MAP_NORMAL_RED + c), &maps.diffuse_normal[c], err));
done:
    free(listed);
    lk_frames_free(&frames);
    lk_maps_free(&maps);
    return status;
}

static lk_status integrate_relief(work *w, lk_error *err) {
    const lk_normal_view *view = &w->views[w->plan.reference];
    lk_image normals;
    lk_status status;
    LK_TRY(lk_image_create(&normals, view->tilt.width, view->tilt.height, 3, err));
    lk_view_get_normals(&normals, view, w->job);
    LK_TRY(lk_relief_integrate(&w->depth_mm, view->camera, &normals, w->job, err));
done:
    lk_image_free(&normals);
    return status;
}

static lk_status emboss_surface(work *w, lk_error *err) {
    const int cameras = w->take->rig.camera_count;
    const float detail = w->scan->settings.detail;
    lk_normal_view *reference = &w->views[w->plan.reference], measuring[LK_MAX_CAMERAS];
    lk_image plain_mm = {0};
    lk_status status;
    for (int c = 0; c < cameras; c++) {
        measuring[c] = w->views[c];
        if (!w->plan.cameras[c].gives_normals) measuring[c].tilt = (lk_image){0};
    }
    if (detail != 1) {
        LK_TRY(lk_image_create(&plain_mm, reference->camera->width, reference->camera->height, 1, err));
        lk_range_map_expand(&plain_mm, reference->range, w->job);
    }
    LK_TRY(lk_emboss(&w->depth_mm, measuring, cameras, w->plan.reference, w->job, err));
    if (!reference->tilt.pixels)
        LK_TRY(lk_image_create(&reference->tilt, w->depth_mm.width, w->depth_mm.height, 3, err));
    lk_view_adopt_surface(reference, &w->depth_mm, w->job);
    for (int c = 0; c < cameras; c++)
        if (c != w->plan.reference && w->views[c].tilt.pixels)
            lk_view_adopt_reference(&w->views[c], reference, &w->depth_mm, w->job);
    for (size_t i = 0; i < lk_image_area(&plain_mm); i++) {
        float *depth_mm = &w->depth_mm.pixels[i];
        *depth_mm =
            plain_mm.pixels[i] > 0 && *depth_mm > 0 ? lk_mix(plain_mm.pixels[i], *depth_mm, detail) : 0;
    }
done:
    lk_image_free(&plain_mm);
    return status;
}

static lk_status build_surface(work *w, lk_error *err) {
    const lk_range_map *range = &w->ranges[w->plan.reference];
    w->scan->surface = !w->plan.stereo        ? LK_SURFACE_RELIEF
                       : w->plan.normal_views ? LK_SURFACE_EMBOSSED
                                              : LK_SURFACE_STEREO;
    w->surface_camera =
        w->scan->surface == LK_SURFACE_STEREO ? &range->camera : w->views[w->plan.reference].camera;
    if (w->scan->surface == LK_SURFACE_STEREO) return lk_image_copy(&w->depth_mm, &range->depth_mm, err);
    const bool relief = w->scan->surface == LK_SURFACE_RELIEF;
    lk_status status = lk_job_step(w->job, relief ? "Integrating the normals" : "Embossing", 0.7, err);
    return status ? status : relief ? integrate_relief(w, err) : emboss_surface(w, err);
}

static lk_status write_normals(work *w, int camera, lk_error *err) {
    lk_normal_view *view = &w->views[camera];
    lk_view_get_normals(&view->tilt, view, w->job);
    lk_status status = write_map(w, camera, LK_MAP_NORMAL_SPECULAR, &view->tilt, err);
    lk_image_free(&view->tilt);
    return status;
}

static lk_status write_surface(work *w, lk_error *err) {
    lk_depth_mesh_options options = {0};
    if (w->scan->surface == LK_SURFACE_STEREO)
        options.steepest =
            lk_range_map_step_limit(&w->ranges[w->plan.reference]) * (float)w->surface_camera->focal_px[0];
    lk_mesh mesh;
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(lk_mesh_from_depth(&mesh, w->surface_camera, &w->depth_mm, &options, w->job, err));
    if (!mesh.triangle_count)
        LK_TRY(lk_fail(err, LK_BAD_INPUT,
                       "%s: camera \"%s\" shows no surface: its frames are black or clipped", w->take->path,
                       w->listed[w->plan.reference]->name));
    w->scan->vertex_count = mesh.vertex_count, w->scan->triangle_count = mesh.triangle_count;
    LK_TRY(lk_output_path(path, &w->output, err, "mesh.ply"));
    LK_TRY(lk_ply_write(path, &mesh, err));
done:
    lk_mesh_free(&mesh);
    return status;
}

static lk_status write_summary(work *w, lk_error *err) {
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(lk_preview_set_surface(&w->preview, w->surface_camera, &w->depth_mm, w->job, err));
    LK_TRY(lk_output_path(path, &w->output, err, "preview.png"));
    LK_TRY(lk_preview_write(path, &w->preview, w->job, err));
    LK_TRY(lk_output_path(path, &w->output, err, LK_SCAN_MANIFEST));
    LK_TRY(lk_scan_write(path, w->scan, err));
done:
    return status;
}

static lk_status run(work *w, const char *scan_path, lk_error *err) {
    const int cameras = w->take->rig.camera_count;
    lk_status status;
    LK_TRY(lk_plan_take(&w->plan, w->take, w->job, err));
    LK_TRY(lk_output_begin(&w->output, scan_path, LK_SCAN_MANIFEST, LK_SCAN_FORMAT, err));
    list_views(w);
    if (w->plan.stereo) LK_TRY(lk_stereo(w->ranges, w->take, w->job, err));
    for (int c = 0; c < cameras; c++) {
        if (!w->listed[c]) continue;
        char step[LK_NAME_BYTES + 32];
        (void)snprintf(step, sizeof step, "Measuring view %s", w->listed[c]->name);
        if (w->plan.cameras[c].method != LK_MAPS_NONE)
            LK_TRY(lk_job_step(w->job, step, 0.3 + 0.4 * c / cameras, err));
        LK_TRY(measure_view(w, c, err));
    }
    LK_TRY(build_surface(w, err));
    LK_TRY(lk_job_step(w->job, "Writing the scan", 0.85, err));
    for (int c = 0; c < cameras; c++)
        if (w->plan.cameras[c].method != LK_MAPS_NONE) LK_TRY(write_normals(w, c, err));
    LK_TRY(write_surface(w, err));
    LK_TRY(lk_job_step(w->job, "Drawing the preview", 0.95, err));
    LK_TRY(write_summary(w, err));
    LK_TRY(lk_output_commit(&w->output, err));
done:
    return status;
}

lk_status lk_reconstruct(lk_scan *out, const char *scan_path, const lk_take *take,
                         const lk_scan_settings *settings, const lk_job *job, lk_error *err) {
    *out = (lk_scan){.settings = *settings};
    work *w;
    if (LK_ALLOCATE(w, 1, err)) return LK_NO_MEMORY;
    w->take = take, w->job = job, w->scan = out;
    const lk_status status = run(w, scan_path, err);
    lk_output_discard(&w->output);
    lk_preview_free(&w->preview);
    lk_image_free(&w->depth_mm);
    for (int c = 0; c < take->rig.camera_count; c++) {
        lk_range_map_free(&w->ranges[c]);
        lk_image_free(&w->views[c].tilt);
    }
    free(w);
    return status;
}
