#include "render/asset/open.h"

#include "core/file.h"
#include "core/formats/actor.h"
#include "core/formats/ply.h"
#include "core/look.h"
#include "core/memory.h"
#include "core/words.h"
#include "render/asset/gather.h"
#include "render/asset/holes.h"
#include "render/asset/paint.h"

#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

// A thousand kilometres. The squares of areas must fit in a float.
#define FARTHEST_MM 1e9f

typedef enum { SCAN, ACTOR, PLY, OBJ } file_kind;

lk_asset_options lk_asset_defaults(void) {
    return (lk_asset_options){.unit_mm = 1,
                              .albedo.scale = 1,
                              .specular.scale = 1,
                              .roughness.scale = 1,
                              .displacement_mm = {.scale = 1, .middle = 0.5f}};
}

static lk_status find_kind(file_kind *out, const char *path, lk_error *err) {
    struct stat facts;
    const char *ending = lk_extension(path);
    const bool exists = !stat(path, &facts), folder = exists && S_ISDIR(facts.st_mode);
    *out = folder ? SCAN : !strcasecmp(ending, ".ply") ? PLY : !strcasecmp(ending, ".obj") ? OBJ : SCAN;
    if (lk_is_actor(path)) *out = ACTOR;
    if (*out != SCAN || folder || !exists || !strcasecmp(ending, ".json")) return LK_OK;
    return lk_fail(err, LK_BAD_INPUT,
                   "%s: expected a scan's or an actor's folder, or a mesh named .ply or .obj", path);
}

static lk_status finish_mesh(const lk_mesh *mesh, float unit_mm, const char *path, lk_error *err) {
    if (!mesh->triangle_count) return lk_fail(err, LK_BAD_INPUT, "%s: has no faces", path);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const lk_vec3 p = mesh->positions_mm[v] = lk_scale(mesh->positions_mm[v], unit_mm);
        if (!(fabsf(p.x) + fabsf(p.y) + fabsf(p.z) <= FARTHEST_MM))
            return lk_fail(err, LK_BAD_INPUT, "%s: vertex %zu is over 1000 km from the origin", path, v);
    }
    return LK_OK;
}

static lk_status read_ply(lk_mesh *out, const char *path, float unit_mm, lk_error *err) {
    const lk_status status = lk_ply_read(out, path, err);
    return status ? status : finish_mesh(out, unit_mm, path, err);
}

static lk_status open_scan(lk_asset *out, const char *path, bool with_skin, const lk_job *job,
                           lk_error *err) {
    char manifest[PATH_MAX], mesh[PATH_MAX];
    lk_scan *scan;
    lk_status status;
    LK_TRY(LK_ALLOCATE(scan, 1, err));
    LK_TRY(lk_path_manifest(manifest, path, LK_SCAN_MANIFEST, err));
    LK_TRY(lk_scan_read(scan, manifest, err));
    LK_TRY(lk_path_resolve(mesh, manifest, LK_SCAN_MESH, err));
    LK_TRY(read_ply(&out->mesh, mesh, 1, err));
    LK_TRY(lk_mesh_close_holes(&out->mesh, err));
    if (with_skin) status = lk_skin_gather(out, scan, dirname(manifest), job, err);
done:
    free(scan);
    return status;
}

static lk_status open_actor(lk_asset *out, const char *path, const lk_job *job, lk_error *err) {
    lk_status status = lk_look_open(&out->look, path, 0, job, err);
    if (status) return status;
    const lk_look *look = out->look;
    const lk_mesh *whole = &look->actor.head.polygons.mesh;
    status = lk_mesh_create(&out->mesh, whole->vertex_count, look->drawn_count, err);
    if (status) return status;
    memcpy(out->mesh.positions_mm, whole->positions_mm, whole->vertex_count * sizeof *whole->positions_mm);
    for (size_t t = 0; t < look->drawn_count; t++) out->mesh.triangles[t] = whole->triangles[look->drawn[t]];
    memcpy(out->scatter_radius_mm, look->actor.scatter_radius_mm, sizeof out->scatter_radius_mm);
    return LK_OK;
}

static lk_status open_obj(lk_asset *out, const char *path, const lk_asset_options *options, bool with_skin,
                          lk_error *err) {
    lk_obj obj;
    lk_status status;
    LK_TRY(lk_obj_read(&obj, path, err));
    out->mesh = obj.mesh, out->uvs = obj.uvs;
    obj.mesh = (lk_mesh){0}, obj.uvs = NULL;
    LK_TRY(finish_mesh(&out->mesh, options->unit_mm, path, err));
    LK_TRY(lk_asset_read_maps(out, options, path, err));
    if (with_skin && !options->albedo.path) {
        LK_TRY(lk_obj_read_materials(&obj, path, err));
        status = lk_asset_paint(out, &obj, lk_asset_names_maps(options), path, err);
    }
done:
    lk_obj_free(&obj);
    return status;
}

static lk_status open_any(lk_asset *out, const char *path, const lk_asset_options *options, bool with_skin,
                          const lk_job *job, lk_error *err) {
    *out = (lk_asset){0};
    file_kind kind;
    lk_status status;
    LK_TRY(find_kind(&kind, path, err));
    if (kind == OBJ) {
        status = open_obj(out, path, options, with_skin, err);
    } else if (kind == PLY) {
        LK_TRY(read_ply(&out->mesh, path, options->unit_mm, err));
        status = lk_asset_read_maps(out, options, path, err);
    } else if (lk_asset_names_maps(options) || options->unit_mm != 1) {
        status =
            lk_fail(err, LK_BAD_INPUT, "%s: %s has its own maps and is in millimetres, so it takes no others",
                    path, kind == SCAN ? "a scan" : "an actor");
    } else if (kind == ACTOR) {
        status = open_actor(out, path, job, err);
    } else {
        status = open_scan(out, path, with_skin, job, err);
    }
done:
    if (status) lk_asset_free(out);
    return status;
}

lk_status lk_asset_open(lk_asset *out, const char *path, const lk_asset_options *options, const lk_job *job,
                        lk_error *err) {
    const lk_asset_options defaults = lk_asset_defaults();
    return open_any(out, path, options ? options : &defaults, true, job, err);
}

lk_status lk_asset_open_mesh(lk_mesh *out, const char *path, float unit_mm, lk_error *err) {
    lk_asset asset;
    const lk_status status =
        open_any(&asset, path, &(lk_asset_options){.unit_mm = unit_mm}, false, &lk_one_thread, err);
    *out = asset.mesh;
    free(asset.uvs);
    return status;
}
