#include "reconstruct/builder.h"

#include "core/formats/ply.h"
#include "core/image/filter.h"
#include "reconstruct/maps/gradient/color.h"
#include "reconstruct/report/report.h"

#include <string.h>

// The preview's panels are made from copies at least this long, binned by a power of two that divides
// any band of rows.
enum { THUMBNAIL_PX = 900, LARGEST_THUMBNAIL_BIN = 16 };

static const struct {
    lk_map map;
    lk_panel panel;
} previewed_maps[] = {{LK_MAP_ALBEDO, LK_PANEL_DIFFUSE},
                      {LK_MAP_SPECULAR, LK_PANEL_SPECULAR},
                      {LK_MAP_NORMAL_SPECULAR, LK_PANEL_NORMALS}};

lk_status lk_builder_begin(lk_builder *out, const char *scan_path, lk_scan *scan, const lk_job *job,
                           lk_error *err) {
    out->scan = scan, out->job = job;
    return lk_output_begin(&out->output, scan_path, LK_SCAN_MANIFEST, LK_SCAN_FORMAT, err);
}

lk_view_builder *lk_builder_add_view(lk_builder *builder, const lk_rig_camera *camera, bool previewed) {
    const int index = builder->scan->view_count++;
    lk_scan_view *view = &builder->scan->views[index];
    *view = (lk_scan_view){.camera = camera->camera, .orientation = 1};
    memcpy(view->name, camera->name, sizeof view->name);
    builder->views[index] = (lk_view_builder){builder, view, .previewed = previewed};
    return &builder->views[index];
}

static int thumbnail_bin(const lk_camera *camera) {
    int bin = 1;
    while (bin < LARGEST_THUMBNAIL_BIN && lk_max_int(camera->width, camera->height) >= 2 * bin * THUMBNAIL_PX)
        bin *= 2;
    return bin;
}

static lk_status add_to_panel(lk_view_builder *view, lk_map map, lk_panel panel, const lk_image *rows,
                              int top, lk_error *err) {
    const lk_camera *camera = &view->view->camera;
    const int bin = thumbnail_bin(camera);
    const lk_camera small = lk_camera_binned(camera, bin);
    lk_image *thumbnail = &view->thumbnails[map], binned;
    lk_status status;
    LK_TRY(lk_image_bin(&binned, rows, bin, view->builder->job, err));
    if (top == 0) LK_TRY(lk_image_create(thumbnail, small.width, small.height, rows->channels, err));
    for (int c = 0; c < binned.channels; c++)
        memcpy(lk_image_row(thumbnail, c, top / bin), lk_image_plane(&binned, c),
               lk_image_area(&binned) * sizeof(float));
    if (top + rows->height == camera->height)
        LK_TRY(lk_preview_set_image(&view->builder->preview, panel, thumbnail, view->builder->job, err));
done:
    lk_image_free(&binned);
    return status;
}

static lk_status open_map(lk_view_builder *view, lk_map map, int channels, lk_error *err) {
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(lk_output_path(path, &view->builder->output, err, "views/%s/%s.exr", view->view->name,
                          lk_map_name(map)));
    LK_TRY(lk_exr_writer_open(&view->writers[map], path, view->view->camera.width, view->view->camera.height,
                              channels, err));
    view->view->has_map[map] = true;
done:
    return status;
}

static lk_status put_maps(void *context, const lk_maps *rows, int top, lk_error *err) {
    lk_view_builder *view = context;
    const lk_image *images[LK_MAP_COUNT] = {[LK_MAP_ALBEDO] = &rows->albedo,
                                            [LK_MAP_FLAT] = &rows->flat,
                                            [LK_MAP_SPECULAR] = &rows->specular,
                                            [LK_MAP_NORMAL_SPECULAR] = &rows->normal,
                                            [LK_MAP_NORMAL_RED] = &rows->diffuse_normal[0],
                                            [LK_MAP_NORMAL_GREEN] = &rows->diffuse_normal[1],
                                            [LK_MAP_NORMAL_BLUE] = &rows->diffuse_normal[2],
                                            [LK_MAP_ROUGHNESS] = &rows->roughness,
                                            [LK_MAP_SINGLE_SCATTER] = &rows->single_scatter,
                                            [LK_MAP_CONFIDENCE] = &rows->confidence};
    lk_status status, statuses[LK_MAP_COUNT] = {0};
    lk_error errors[LK_MAP_COUNT];
    LK_TRY(lk_job_check(view->builder->job, err));
    for (int map = 0; map < LK_MAP_COUNT; map++)
        if (images[map]->pixels && top == 0) LK_TRY(open_map(view, (lk_map)map, images[map]->channels, err));
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(view->builder->job))
    for (int map = 0; map < LK_MAP_COUNT; map++)
        if (images[map]->pixels)
            statuses[map] = lk_exr_writer_append(view->writers[map], images[map], &errors[map]);
    for (int map = 0; map < LK_MAP_COUNT; map++)
        if (statuses[map]) LK_TRY(lk_fail(err, statuses[map], "%s", errors[map].message));
    for (size_t i = 0; view->previewed && i < sizeof previewed_maps / sizeof *previewed_maps; i++) {
        const lk_map map = previewed_maps[i].map;
        if (images[map]->pixels)
            LK_TRY(add_to_panel(view, map, previewed_maps[i].panel, images[map], top, err));
    }
done:
    return status;
}

lk_maps_sink lk_view_builder_sink(lk_view_builder *view) { return (lk_maps_sink){put_maps, view}; }

lk_status lk_view_builder_photograph(lk_view_builder *view, const lk_frames *frames, int index,
                                     lk_error *err) {
    view->view->orientation = frames->orientation;
    if (!view->previewed) return LK_OK;
    lk_builder *builder = view->builder;
    lk_image picture;
    lk_status status;
    LK_TRY(
        lk_frames_binned(&picture, frames, index, thumbnail_bin(&frames->camera->camera), builder->job, err));
    lk_mix_colors(&picture, frames->srgb_from_camera);
    for (size_t i = 0; i < lk_image_area(&picture); i++) {
        const lk_vec3 rgb = lk_image_get3(&picture, i);
        // A highlight that clips in one colour would show in the others' tint.
        const float brightest = lk_max(rgb.x, lk_max(rgb.y, rgb.z));
        lk_image_set3(
            &picture, i,
            lk_lerp(rgb, (lk_vec3){brightest, brightest, brightest}, lk_image_plane(&picture, 3)[i]));
    }
    picture.channels = 3;
    builder->preview.orientation = frames->orientation;
    LK_TRY(lk_preview_set_image(&builder->preview, LK_PANEL_PHOTOGRAPH, &picture, builder->job, err));
done:
    lk_image_free(&picture);
    return status;
}

lk_status lk_scan_write_mesh(lk_scan *scan, const lk_output *output, const lk_fusion *surface,
                             const lk_job *job, lk_error *err) {
    lk_mesh mesh;
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(lk_fusion_mesh(&mesh, surface, 1, job, err));
    scan->vertex_count = mesh.vertex_count, scan->triangle_count = mesh.triangle_count;
    LK_TRY(lk_output_path(path, output, err, LK_SCAN_MESH));
    LK_TRY(lk_ply_write(path, &mesh, err));
done:
    lk_mesh_free(&mesh);
    return status;
}

lk_status lk_scan_finish(lk_output *output, const lk_scan *scan, const lk_fusion *surface,
                         const lk_verdict *verdict, const lk_job *job, lk_error *err) {
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(lk_report_write(output, scan, surface, verdict, job, err));
    LK_TRY(lk_output_path(path, output, err, LK_SCAN_MANIFEST));
    LK_TRY(lk_scan_write(path, scan, err));
    LK_TRY(lk_job_check(job, err));
    LK_TRY(lk_output_commit(output, err));
done:
    return status;
}

lk_status lk_builder_finish(lk_builder *builder, const lk_fusion *surface, const lk_verdict *verdict,
                            lk_error *err) {
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(lk_preview_set_surface(&builder->preview, surface, builder->job, err));
    LK_TRY(lk_output_path(path, &builder->output, err, LK_SCAN_PREVIEW));
    LK_TRY(lk_preview_write(path, &builder->preview, builder->job, err));
    LK_TRY(lk_scan_finish(&builder->output, builder->scan, surface, verdict, builder->job, err));
done:
    return status;
}

void lk_builder_discard(lk_builder *builder) {
    for (int v = 0; v < LK_MAX_CAMERAS; v++)
        for (int map = 0; map < LK_MAP_COUNT; map++) {
            lk_exr_writer_free(builder->views[v].writers[map]);
            lk_image_free(&builder->views[v].thumbnails[map]);
        }
    lk_output_discard(&builder->output);
    lk_preview_free(&builder->preview);
}
