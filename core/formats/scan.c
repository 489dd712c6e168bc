#include "core/formats/scan.h"

#include "core/file.h"
#include "core/formats/camera_json.h"

enum { VERSION = 1, SURFACE_KIND_COUNT = LK_SURFACE_RELIEF + 1 };

static const char *const map_names[LK_MAP_COUNT] = {
    "albedo",       "flat",        "specular",  "normal_specular", "normal_red",
    "normal_green", "normal_blue", "roughness", "single_scatter",  "confidence"};
static const char *const surface_kind_names[SURFACE_KIND_COUNT] = {"stereo", "embossed", "relief"};

const char *lk_map_name(lk_map map) { return map_names[map]; }
const char *lk_surface_kind_name(lk_surface_kind kind) { return surface_kind_names[kind]; }

static json_t *view_to_json(const lk_scan_view *view) {
    json_t *maps = json_array();
    for (int map = 0; map < LK_MAP_COUNT; map++)
        if (view->has_map[map]) maps = lk_json_append(maps, json_string(map_names[map]));
    json_t *item = lk_camera_to_json(&view->camera, view->name);
    item = lk_json_set(item, "orientation", json_integer(lk_max_int(view->orientation, 1)));
    item = lk_json_set(item, "maps", maps);
    item = lk_json_set(item, "mask_supplied", json_boolean(view->mask_supplied));
    item = lk_json_set(item, "motion_px", lk_json_from_float(view->motion_px));
    item = lk_json_set(item, "epipolar_error_px", lk_json_from_float(view->epipolar_error_px));
    if (view->scatter_radius_mm[0] > 0)
        item = lk_json_set(item, "scatter_radius_mm", lk_json_from_floats(view->scatter_radius_mm, 3));
    if (!view->has_map[LK_MAP_SPECULAR]) return item;
    item = lk_json_set(item, "polarizer_leak", lk_json_from_float(view->polarizer_leak));
    item = lk_json_set(item, "single_scatter", lk_json_from_float(view->single_scatter));
    return lk_json_set(item, "roughness", lk_json_from_float(view->roughness));
}

static json_t *source_to_json(const lk_scan_source *source) {
    return json_pack("{ss so so so so so so so}", "name", source->name, "turn_deg",
                     lk_json_from_float(source->turn_deg), "overlap", lk_json_from_float(source->overlap),
                     "residual_mm", lk_json_from_float(source->residual_mm), "bend_mm",
                     lk_json_from_float(source->bend_mm), "left_out", lk_json_from_float(source->left_out),
                     "color_gain", lk_json_from_floats(source->color_gain, 3), "specular_gain",
                     lk_json_from_float(source->specular_gain));
}

json_t *lk_scan_to_json(const lk_scan *scan) {
    json_t *views = json_array();
    for (int i = 0; i < scan->view_count; i++) views = lk_json_append(views, view_to_json(&scan->views[i]));
    json_t *settings = json_pack("{so sb sb}", "detail", lk_json_from_float(scan->settings.detail), "draft",
                                 scan->settings.draft, "remove_dots", scan->settings.remove_dots);
    json_t *mesh = json_pack("{ss sI sI}", "surface", surface_kind_names[scan->surface], "vertices",
                             (json_int_t)scan->vertex_count, "triangles", (json_int_t)scan->triangle_count);
    json_t *root = json_pack("{ss si so so so}", "format", LK_SCAN_FORMAT, "version", VERSION, "settings",
                             settings, "mesh", mesh, "views", views);
    if (!scan->source_count) return root;
    json_t *sources = json_array();
    for (int i = 0; i < scan->source_count; i++)
        sources = lk_json_append(sources, source_to_json(&scan->sources[i]));
    return lk_json_set(root, "sources", sources);
}

lk_status lk_scan_write(const char *path, const lk_scan *scan, lk_error *err) {
    return lk_json_save(path, lk_scan_to_json(scan), err);
}

// A scan may lack any of these, which then stay 0.
static lk_status read_measurements(lk_scan_view *view, lk_json item, lk_error *err) {
    const lk_json motion = lk_json_key(item, "motion_px"), epipolar = lk_json_key(item, "epipolar_error_px"),
                  radius = lk_json_key(item, "scatter_radius_mm");
    lk_status status = LK_OK;
    if (motion.value) LK_TRY(lk_json_float(&view->motion_px, motion, 0, FLT_MAX, err));
    if (epipolar.value) LK_TRY(lk_json_float(&view->epipolar_error_px, epipolar, 0, FLT_MAX, err));
    if (radius.value) LK_TRY(lk_json_floats(view->scatter_radius_mm, 3, radius, 0, FLT_MAX, err));
done:
    return status;
}

static lk_status read_switch(bool *out, lk_json field, lk_error *err) {
    *out = json_is_true(field.value);
    return !field.value || json_is_boolean(field.value) ? LK_OK
                                                        : lk_json_fail(field, err, "expected true or false");
}

static lk_status read_view(lk_scan_view *view, lk_json list, int index, lk_error *err) {
    lk_json item = lk_json_item(list, index), maps = lk_json_key(item, "maps");
    int count;
    lk_status status;
    LK_TRY(lk_json_object(item, NULL, err));
    LK_TRY(lk_camera_from_json(&view->camera, view->name, list, index, err));
    LK_TRY(lk_json_int(&view->orientation, lk_json_key(item, "orientation"), 1, 8, err));
    LK_TRY(lk_json_list(&count, maps, 0, LK_MAP_COUNT, err));
    for (int i = 0, map; i < count; i++) {
        LK_TRY(lk_json_choice(&map, lk_json_item(maps, i), map_names, LK_MAP_COUNT, err));
        view->has_map[map] = true;
    }
    LK_TRY(read_measurements(view, item, err));
    LK_TRY(read_switch(&view->mask_supplied, lk_json_key(item, "mask_supplied"), err));
    if (!view->has_map[LK_MAP_SPECULAR]) return LK_OK;
    LK_TRY(lk_json_float(&view->polarizer_leak, lk_json_key(item, "polarizer_leak"), 0, 1, err));
    LK_TRY(lk_json_float(&view->single_scatter, lk_json_key(item, "single_scatter"), -FLT_MAX, FLT_MAX, err));
    LK_TRY(lk_json_float(&view->roughness, lk_json_key(item, "roughness"), 0, 1, err));
done:
    return status;
}

static lk_status read_mesh(lk_scan *scan, lk_json mesh, lk_error *err) {
    int surface, vertices, triangles;
    lk_status status;
    LK_TRY(
        lk_json_choice(&surface, lk_json_key(mesh, "surface"), surface_kind_names, SURFACE_KIND_COUNT, err));
    LK_TRY(lk_json_int(&vertices, lk_json_key(mesh, "vertices"), 0, INT_MAX, err));
    LK_TRY(lk_json_int(&triangles, lk_json_key(mesh, "triangles"), 0, INT_MAX, err));
    scan->surface = (lk_surface_kind)surface;
    scan->vertex_count = (size_t)vertices;
    scan->triangle_count = (size_t)triangles;
done:
    return status;
}

lk_status lk_scan_read(lk_scan *out, const char *path, lk_error *err) {
    *out = (lk_scan){0};
    char manifest[PATH_MAX];
    lk_json root = {0};
    lk_status status;
    LK_TRY(lk_path_manifest(manifest, path, LK_SCAN_MANIFEST, err));
    LK_TRY(lk_json_load(&root, manifest, LK_SCAN_FORMAT, VERSION, err));
    lk_json settings = lk_json_key(root, "settings"), views = lk_json_key(root, "views");
    LK_TRY(lk_json_float(&out->settings.detail, lk_json_key(settings, "detail"), 0, LK_MAX_DETAIL, err));
    LK_TRY(read_switch(&out->settings.draft, lk_json_key(settings, "draft"), err));
    LK_TRY(read_switch(&out->settings.remove_dots, lk_json_key(settings, "remove_dots"), err));
    LK_TRY(read_mesh(out, lk_json_key(root, "mesh"), err));
    LK_TRY(lk_json_list(&out->view_count, views, 1, LK_MAX_CAMERAS, err));
    for (int i = 0; i < out->view_count; i++) LK_TRY(read_view(&out->views[i], views, i, err));
done:
    lk_json_free(&root);
    if (status) *out = (lk_scan){0};
    return status;
}
