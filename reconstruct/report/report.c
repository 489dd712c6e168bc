#include "reconstruct/report/report.h"

#include "core/file.h"
#include "core/image/skim_exr.h"
#include "core/image/srgb.h"
#include "core/image/statistics.h"
#include "core/page/page.h"

#include <unistd.h>

LK_EMBED_TEXT(lk_report_page, "reconstruct/report/report.html");
LK_EMBED_TEXT(lk_report_script, "reconstruct/report/report.js");

// Along the picture's longer side: the pixels of a map, and the vertices of the mesh.
enum { MAP_PX = 360, MESH_VERTICES = 220, CURVE_STEPS = 1024 };

static void show_normals(const lk_image *map) {
    for (size_t i = 0; i < lk_image_area(map); i++) {
        const lk_vec3 normal = lk_unit(lk_image_get3(map, i));
        if (lk_dot(normal, normal) > 0)
            lk_image_set3(map, i, lk_add_scaled((lk_vec3){0.5f, 0.5f, 0.5f}, normal, 0.5f));
    }
}

// Colours go through the sRGB curve, and single values are shown in proportion. Gives the value shown as
// white.
static float show_values(const lk_image *map, bool is_share) {
    const float white = is_share ? 1 : lk_max(1.2f * lk_image_quantile(map, NULL, 0.98f), FLT_MIN);
    float curve[CURVE_STEPS + 1];
    for (int i = 0; i <= CURVE_STEPS; i++)
        curve[i] = map->channels == 1 ? (float)i / CURVE_STEPS : lk_srgb_from_linear((float)i / CURVE_STEPS);
    for (size_t i = 0; i < lk_image_area(map) * (size_t)map->channels; i++)
        map->pixels[i] = curve[(int)(lk_clamp(map->pixels[i] / white, 0, 1) * CURVE_STEPS)];
    return white;
}

static lk_status picture_of_map(json_t **out, const lk_output *folder, const lk_scan_view *view, lk_map map,
                                lk_error *err) {
    char path[PATH_MAX];
    lk_image small = {0};
    lk_status status;
    LK_TRY(lk_output_path(path, folder, err, "views/%s/%s.exr", view->name, lk_map_name(map)));
    LK_TRY(lk_exr_skim(&small, path, lk_camera_bin_to_length(&view->camera, MAP_PX), err));
    *out = json_pack("{ss}", "name", lk_map_name(map));
    if (map >= LK_MAP_NORMAL_SPECULAR && map <= LK_MAP_NORMAL_BLUE)
        show_normals(&small);
    else
        *out = lk_json_set(*out, "white", lk_json_from_float(show_values(&small, map == LK_MAP_CONFIDENCE)));
    *out = lk_json_set(*out, "jpeg", lk_page_jpeg(&small));
done:
    lk_image_free(&small);
    return status;
}

static lk_status add_mask(json_t **pictures, const lk_output *folder, const lk_scan_view *view,
                          lk_error *err) {
    char name[LK_NAME_BYTES + 32], path[PATH_MAX];
    (void)snprintf(name, sizeof name, "views/%s/mask.png", view->name);
    json_t *png;
    lk_status status = lk_path_join(path, folder->staging, name, err);
    if (status || access(path, F_OK)) return status;
    status = lk_page_file(&png, path, err);
    if (!status) *pictures = lk_json_append(*pictures, json_pack("{ss so}", "name", "mask", "png", png));
    return status;
}

static lk_status add_view(json_t **views, const lk_output *folder, const lk_scan_view *view,
                          const lk_job *job, lk_error *err) {
    json_t *maps[LK_MAP_COUNT] = {0}, *pictures = json_array();
    lk_status status = LK_OK, statuses[LK_MAP_COUNT] = {0};
    lk_error errors[LK_MAP_COUNT];
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(job))
    for (int map = 0; map < LK_MAP_COUNT; map++)
        if (view->has_map[map])
            statuses[map] = picture_of_map(&maps[map], folder, view, (lk_map)map, &errors[map]);
    for (int map = 0; map < LK_MAP_COUNT; map++) {
        if (view->has_map[map]) pictures = lk_json_append(pictures, maps[map]);
        if (statuses[map] && !status) status = statuses[map], *err = errors[map];
    }
    if (!status) status = add_mask(&pictures, folder, view, err);
    *views = lk_json_append(*views, pictures);
    return status;
}

// As the arrays lie in memory, which is how a browser on the same kind of machine takes them.
static json_t *mesh_to_json(const lk_mesh *mesh, const lk_camera *camera) {
    const lk_vec3 forward = lk_camera_lens(camera).forward;
    return json_pack("{so so so}", "positions",
                     lk_page_base64(mesh->positions_mm, mesh->vertex_count * sizeof(lk_vec3)), "triangles",
                     lk_page_base64(mesh->triangles, mesh->triangle_count * sizeof(lk_triangle)), "toEye",
                     lk_json_from_floats((float[]){-forward.x, -forward.y, -forward.z}, 3));
}

lk_status lk_report_write(const lk_output *folder, const lk_scan *scan, const lk_fusion *surface,
                          const lk_verdict *verdict, const lk_job *job, lk_error *err) {
    char path[PATH_MAX];
    json_t *views = json_array(), *preview = NULL;
    lk_mesh mesh = {0};
    lk_status status;
    for (int v = 0; v < scan->view_count; v++) LK_TRY(add_view(&views, folder, &scan->views[v], job, err));
    LK_TRY(lk_fusion_mesh(&mesh, surface, lk_camera_bin_to_length(surface->camera, MESH_VERTICES), job, err));
    LK_TRY(lk_output_path(path, folder, err, LK_SCAN_PREVIEW));
    LK_TRY(lk_page_file(&preview, path, err));
    LK_TRY(lk_output_path(path, folder, err, LK_SCAN_REPORT));
    status =
        lk_page_write(path, lk_report_page, lk_report_script,
                      json_pack("{so so so sO sO}", "scan", lk_scan_to_json(scan), "verdict",
                                verdict ? lk_verdict_to_json(verdict) : json_null(), "mesh",
                                mesh_to_json(&mesh, surface->camera), "preview", preview, "pictures", views),
                      err);
done:
    json_decref(views), json_decref(preview);
    lk_mesh_free(&mesh);
    return status;
}
