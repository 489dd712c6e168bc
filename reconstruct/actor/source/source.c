#include "reconstruct/actor/source/source.h"

#include "core/file.h"
#include "core/formats/ply.h"
#include "core/memory.h"
#include "render/asset/map.h"
#include "render/asset/sight.h"

#include <libgen.h>

lk_status lk_actor_source_open(lk_actor_source *out, const char *path, const lk_job *job, lk_error *err) {
    *out = (lk_actor_source){0};
    char manifest[PATH_MAX], mesh[PATH_MAX];
    lk_status status;
    LK_TRY(lk_job_check(job, err));
    LK_TRY(LK_ALLOCATE(out->scan, 1, err));
    LK_TRY(lk_path_manifest(manifest, path, LK_SCAN_MANIFEST, err));
    LK_TRY(lk_scan_read(out->scan, manifest, err));
    LK_TRY(lk_path_resolve(mesh, manifest, LK_SCAN_MESH, err));
    LK_TRY(lk_ply_read(&out->mesh, mesh, err));
    LK_TRY(lk_path_format(out->folder, err, "%s", dirname(manifest)));
done:
    if (status) lk_actor_source_free(out);
    return status;
}

void lk_actor_source_free(lk_actor_source *source) {
    free(source->scan);
    lk_mesh_free(&source->mesh);
    for (int i = 0; i < LK_MAX_CAMERAS; i++) lk_image_free(&source->depths_mm[i]);
    *source = (lk_actor_source){0};
}

lk_status lk_actor_source_depth(const lk_image **out, lk_actor_source *source, int view, const lk_job *job,
                                lk_error *err) {
    const lk_camera *camera = &source->scan->views[view].camera;
    lk_image *depth_mm = &source->depths_mm[view];
    lk_status status;
    *out = depth_mm;
    if (depth_mm->pixels) return LK_OK;
    LK_TRY(lk_image_create(depth_mm, camera->width, camera->height, 1, err));
    LK_TRY(lk_sight_draw_depth(depth_mm, camera, &source->mesh, job, err));
    for (size_t i = 0; i < lk_image_area(depth_mm); i++)
        depth_mm->pixels[i] = depth_mm->pixels[i] < FLT_MAX ? depth_mm->pixels[i] : 0;
done:
    if (status) lk_image_free(depth_mm);
    return status;
}

lk_status lk_actor_source_map(lk_image *out, const lk_actor_source *source, int view, lk_map map,
                              lk_error *err) {
    const lk_scan_view *shown = &source->scan->views[view];
    const bool single = map == LK_MAP_SPECULAR || map == LK_MAP_ROUGHNESS || map == LK_MAP_CONFIDENCE;
    lk_exr_rows *rows = NULL;
    lk_status status;
    LK_TRY(lk_image_create(out, shown->camera.width, shown->camera.height, single ? 1 : 3, err));
    LK_TRY(lk_view_map_open(&rows, source->folder, shown, map, err));
    for (int y = 0; y < out->height; y++) {
        const float *row[3];
        LK_TRY(lk_exr_rows_read(row, rows, y, err));
        for (int c = 0; c < out->channels; c++) {
            float *to = lk_image_row(out, c, y);
            for (int x = 0; x < out->width; x++) to[x] = fabsf(row[c][x]) <= FLT_MAX ? row[c][x] : 0;
        }
    }
done:
    lk_exr_rows_free(rows);
    if (status) lk_image_free(out);
    return status;
}
