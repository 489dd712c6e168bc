#include "render/export/export.h"

#include "core/file.h"
#include "core/formats/json_text.h"
#include "core/json.h"
#include "render/export/formats/bare.h"
#include "render/export/formats/blender.h"
#include "render/export/formats/gltf.h"
#include "render/export/formats/materialx.h"
#include "render/export/formats/usd.h"
#include "render/export/formats/usdz.h"
#include "render/export/formats/wavefront.h"
#include "render/export/manifest.h"
#include "render/export/maps/basic.h"
#include "render/export/maps/film.h"
#include "render/export/maps/wrinkles.h"
#include "render/output/seal.h"

#include <string.h>

enum { GAME_MAP_SIZE = 4096, USUAL_FRAMES_PER_S = 24 };

static bool find_format(lk_export_format *out, const char *path) {
    const char *dot = strrchr(path, '.');
    for (*out = 0; dot && *out < LK_FORMAT_COUNT; (*out)++)
        if (!strcasecmp(dot + 1, lk_export_format_names[*out])) return true;
    return false;
}

// Fills in what was left to the format, and refuses what it cannot hold.
static lk_status settle(lk_export_options *options, lk_export_format *format, const char *path,
                        lk_error *err) {
    if (!find_format(format, path))
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: likeness does not export such files; expected a name that ends in .glb, .usda, "
                       ".usd, .usdz, .obj, .ply, .stl or .html",
                       path);
    const bool glb = *format == LK_FORMAT_GLB, maps = lk_format_has_maps(*format);
    if (!maps &&
        (options->use != LK_FOR_USUAL || options->acescg || options->normal_down || options->map_size))
        return lk_fail(
            err, LK_BAD_INPUT,
            "%s: this format has no maps, so --for, --color-space, --normal-y and --map-size do not apply",
            path);
    if (options->use == LK_FOR_USUAL)
        options->use = !options->acescg && (glb || *format == LK_FORMAT_USDZ) ? LK_FOR_GAMES : LK_FOR_FILM;
    if (options->unit == LK_UNIT_USUAL) options->unit = glb ? LK_UNIT_M : maps ? LK_UNIT_CM : LK_UNIT_MM;
    if (!options->levels) options->levels = 1;
    if (options->frames_per_s == 0) options->frames_per_s = USUAL_FRAMES_PER_S;
    if (!options->map_size)
        options->map_size = options->use == LK_FOR_GAMES ? GAME_MAP_SIZE : LK_TEXTURE_MAX_SIZE;
    if (glb && options->unit != LK_UNIT_M)
        return lk_fail(err, LK_BAD_INPUT, "%s: glTF is always in metres", path);
    if (options->acescg && options->use == LK_FOR_GAMES)
        return lk_fail(err, LK_BAD_INPUT, "%s: maps for games are sRGB; ACEScg is for film", path);
    if (options->animation && !glb && !lk_format_is_usd(*format))
        return lk_fail(err, LK_BAD_INPUT, "%s: this format holds no animation; glTF and USD do", path);
    return LK_OK;
}

static lk_status step(const lk_level *level, const char *what, double done, lk_error *err) {
    // Each level takes about a quarter of the time of the one before.
    return lk_job_step(level->job,
                       lk_export_name_format(level->number ? "%s, level %d" : "%s", what, level->number).text,
                       1 - 0.9 * pow(0.25, level->number) * (1 - 0.75 * done), err);
}

static lk_status place_level(lk_level *level, int number, lk_error *err) {
    const lk_bundle *bundle = level->bundle;
    const char *colors = level->format == LK_FORMAT_STL   ? NULL
                         : level->format == LK_FORMAT_PLY ? "sRGB"
                                                          : "linear sRGB";
    const lk_file_facts facts = {"the model", colors, lk_export_unit_names[level->options->unit]};
    level->number = number;
    if (number) {
        const lk_export_name name = lk_export_name_format("head.%s", lk_export_format_names[level->format]);
        (void)snprintf(level->home, sizeof level->home, "lod%d/", number);
        (void)snprintf(level->comment, sizeof level->comment, "likeness");
        level->way_home = (lk_export_name){0}, level->way_to_model = lk_export_name_format("./%s", name.text);
        return lk_level_add(level->model, level, name.text, facts, err);
    }
    lk_seal_comment(level->comment, 0);
    level->way_home = lk_export_name_format("%s/", bundle->folder_name);
    level->way_to_model = lk_export_name_format("../%s", bundle->name);
    memcpy(level->model, bundle->model.partial, sizeof level->model);
    return lk_level_list(level, level->way_to_model.text, facts, err);
}

static lk_status write_maps(json_t **wrinkles, const lk_level *level, lk_error *err) {
    lk_png_queue queue = {.level = level};
    lk_status status;
    LK_TRY(step(level, "Writing the maps", 0.2, err));
    LK_TRY(lk_basic_maps_write(&queue, err));
    if (level->options->use == LK_FOR_FILM) {
        LK_TRY(step(level, "Writing the maps for film", 0.4, err));
        LK_TRY(lk_film_write(&queue, err));
        LK_TRY(lk_materialx_write(level, err));
    } else if (level->head->actor->expression_count) {
        LK_TRY(step(level, "Making the wrinkle maps", 0.4, err));
        LK_TRY(lk_wrinkles_write(wrinkles, &queue, err));
    }
    status = lk_blender_write(level, err);
done:
    return lk_png_queue_finish(&queue, status, err);
}

static lk_status write_model(const lk_level *level, lk_error *err) {
    switch (level->format) {
    case LK_FORMAT_GLB:
        return lk_gltf_write(level, err);
    case LK_FORMAT_USDA:
    case LK_FORMAT_USD:
        return lk_usd_write(level->model, level, level->way_home.text, level->comment, err);
    case LK_FORMAT_USDZ:
        return lk_usdz_write(level, err);
    case LK_FORMAT_OBJ:
        return lk_wavefront_write(level, err);
    default:
        return lk_bare_write_actor(level, err);
    }
}

// What a level may have, and then what it has.
typedef struct {
    size_t triangles;
    int map_size;
} allowance;

static json_t *describe_level(const lk_level *level, const lk_mesh *mesh) {
    return json_pack("{ss sI sI}", "folder", level->home, "vertices", (json_int_t)mesh->vertex_count,
                     "triangles", (json_int_t)mesh->triangle_count);
}

static lk_status write_level(json_t **description, allowance *size, lk_level level,
                             const lk_export_source *source, lk_error *err) {
    lk_export_head head = {0};
    json_t *wrinkles = NULL, *tiles = json_array();
    lk_status status;
    LK_TRY(step(&level, "Preparing the mesh", 0, err));
    if (source->scan && !lk_format_has_maps(level.format)) {
        lk_mesh counts;
        LK_TRY(lk_bare_write_scan(&counts, &level, &source->asset, size->triangles, err));
        *description = describe_level(&level, &counts), size->triangles = counts.triangle_count;
        goto done;
    }
    LK_TRY(lk_export_head_make(&head, source, size->triangles, size->map_size, level.job, err));
    level.head = &head;
    const lk_mesh *mesh = &head.actor->head.polygons.mesh;
    if (!level.number && size->triangles && mesh->triangle_count > size->triangles)
        LK_TRY(lk_fail(err, LK_BAD_INPUT,
                       "%s: cannot go below %zu triangles without tearing; raise --triangles",
                       level.options->input, mesh->triangle_count));
    *size = (allowance){mesh->triangle_count, head.map_size};
    *description = describe_level(&level, mesh);
    if (lk_format_has_maps(level.format)) {
        LK_TRY(write_maps(&wrinkles, &level, err));
        for (int i = 0; i < head.actor->tile_count; i++)
            tiles = lk_json_append(tiles, json_integer(head.actor->tiles[i]));
        *description = lk_json_set(lk_json_set(*description, "map_size", json_integer(head.map_size)),
                                   "tiles", json_incref(tiles));
        if (level.options->use == LK_FOR_FILM)
            *description = lk_json_set(*description, "subdivides", json_boolean(lk_film_subdivides(&level)));
        if (wrinkles) *description = lk_json_set(*description, "wrinkles", json_incref(wrinkles));
    }
    LK_TRY(step(&level, "Writing the model", 0.8, err));
    status = write_model(&level, err);
done:
    json_decref(wrinkles), json_decref(tiles);
    lk_export_head_free(&head);
    return status;
}

static lk_status write_levels(json_t **levels, lk_level *level, const lk_export_source *source,
                              lk_error *err) {
    allowance size = {level->options->triangles, level->options->map_size};
    lk_status status = LK_OK;
    for (int number = 0; !status && number < level->options->levels; number++) {
        json_t *description = NULL;
        status = place_level(level, number, err);
        if (!status) status = write_level(&description, &size, *level, source, err);
        *levels = lk_json_append(*levels, description);
        size.triangles =
            size.triangles / 4 > LK_LEAST_EXPORT_TRIANGLES ? size.triangles / 4 : LK_LEAST_EXPORT_TRIANGLES;
        size.map_size = lk_max_int(size.map_size / 2, LK_LEAST_EXPORT_MAP);
    }
    return status;
}

lk_status lk_export(json_t **summary, const char *path, const lk_export_options *options, const lk_job *job,
                    lk_error *err) {
    lk_export_options settled = *options;
    lk_bundle bundle = {0};
    lk_export_source source = {0};
    lk_clip clip = {0};
    lk_level level = {
        .options = &settled, .clip = &clip, .bundle = &bundle, .job = job, .files = json_array()};
    json_t *levels = json_array(), *root = NULL;
    char manifest[PATH_MAX];
    lk_status status;
    *summary = NULL;
    LK_TRY(settle(&settled, &level.format, path, err));
    level.unit_mm = lk_export_unit_mm(settled.unit);
    LK_TRY(lk_bundle_begin(&bundle, path, level.format == LK_FORMAT_OBJ, err));
    LK_TRY(lk_job_step(job, "Reading", 0, err));
    LK_TRY(lk_export_source_open(&source, settled.input, level.format != LK_FORMAT_STL, job, err));
    if (settled.animation && source.scan)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: is a scan, and only an actor can be animated", settled.input));
    if (settled.animation)
        LK_TRY(lk_clip_read(&clip, settled.animation, &source.actor, settled.frames_per_s, err));
    LK_TRY(write_levels(&levels, &level, &source, err));
    root = lk_json_set(lk_json_set(lk_export_describe(&level, &source), "levels", json_incref(levels)),
                       "files", json_incref(level.files));
    LK_TRY(lk_output_path(manifest, &bundle.folder, err, LK_EXPORT_MANIFEST));
    LK_TRY(lk_json_save(manifest, json_incref(root), err));
    LK_TRY(lk_job_check(job, err));
    LK_TRY(lk_bundle_commit(&bundle, err));
    *summary = lk_json_set(json_incref(root), "folder", lk_json_from_text(bundle.folder_path));
done:
    json_decref(root), json_decref(levels), json_decref(level.files);
    lk_clip_free(&clip);
    lk_export_source_free(&source);
    lk_bundle_discard(&bundle);
    return status;
}
