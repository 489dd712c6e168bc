#include "render/export/head/head.h"

#include "core/formats/actor.h"
#include "core/geometry/uv.h"
#include "core/memory.h"
#include "core/optics/scatter.h"
#include "render/asset/open.h"
#include "render/export/head/rebase.h"
#include "render/export/head/reduce.h"

#include <string.h>

lk_status lk_export_source_open(lk_export_source *out, const char *path, bool skin, const lk_job *job,
                                lk_error *err) {
    const char *dot = strrchr(path, '.');
    lk_status status;
    *out = (lk_export_source){0};
    if (lk_is_actor(path)) {
        LK_TRY(lk_actor_read(&out->actor, path, err));
    } else {
        LK_TRY(LK_ALLOCATE(out->scan, 1, err));
        status = lk_scan_read(out->scan, path, err);
        if (status && dot && (!strcasecmp(dot, ".ply") || !strcasecmp(dot, ".obj")))
            lk_error_set(err, "%s: is a mesh; expected the folder of a scan or an actor", path);
        if (status) return status;
        LK_TRY(skin ? lk_asset_open(&out->asset, path, NULL, job, err)
                    : lk_asset_open_mesh(&out->asset.mesh, path, 1, err));
    }
    float *radius_mm = out->scan ? out->asset.scatter_radius_mm : out->actor.scatter_radius_mm;
    if (radius_mm[0] <= 0) memcpy(radius_mm, lk_skin_scatter_radius_mm, sizeof lk_skin_scatter_radius_mm);
done:
    return status;
}

void lk_export_source_free(lk_export_source *source) {
    lk_actor_free(&source->actor);
    lk_asset_free(&source->asset);
    free(source->scan);
    source->scan = NULL;
}

static int tile_of(const lk_actor *actor, size_t face) {
    const lk_polygons *polygons = &actor->head.polygons;
    if (!actor->head.parts[polygons->face_parts[face]].baked) return -1;
    const int number = lk_uv_triangle_tile(polygons, lk_polygons_triangles_before(polygons, face));
    int tile = actor->tile_count - 1;
    while (tile > 0 && actor->tiles[tile] != number) tile--;
    return tile;
}

static lk_status find_patches(lk_export_head *head, lk_error *err) {
    const lk_polygons *polygons = &head->actor->head.polygons;
    if (LK_ALLOCATE(head->face_patches, polygons->face_count, err)) return LK_NO_MEMORY;
    for (size_t f = 0; f < polygons->face_count; f++) {
        const lk_export_patch patch = {polygons->face_parts[f], tile_of(head->actor, f)};
        int i = 0;
        while (i < head->patch_count &&
               (head->patches[i].part != patch.part || head->patches[i].tile != patch.tile))
            i++;
        if (i == LK_MAX_PARTS)
            return lk_fail(err, LK_BAD_INPUT, "%s: has over %d pairs of a material and a UV tile",
                           head->actor->folder, LK_MAX_PARTS);
        if (i == head->patch_count) head->patches[head->patch_count++] = patch;
        head->face_patches[f] = (uint8_t)i;
    }
    return LK_OK;
}

// Formats ask for unit vectors even where there is no area to give one.
static void mend_frames(const lk_tangent_space *space, const lk_mesh *mesh) {
    for (size_t v = 0; v < mesh->vertex_count; v++)
        space->normals[v] =
            lk_length(space->normals[v]) > 0.5f ? lk_unit(space->normals[v]) : (lk_vec3){0, 0, 1};
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        lk_tangent *tangent = &space->tangents[i];
        lk_vec3 other;
        if (!(fabsf(lk_length(tangent->direction) - 1) < 1e-4f))
            lk_tangents(&tangent->direction, &other, space->normals[mesh->triangles[i / 3].corner[i % 3]]);
    }
}

static lk_status find_frames(lk_tangent_space *out, const lk_actor *actor, lk_error *err) {
    const lk_polygons *polygons = &actor->head.polygons;
    const lk_status status = lk_tangent_space_create(out, polygons, polygons->mesh.positions_mm, err);
    if (!status) mend_frames(out, &polygons->mesh);
    return status;
}

lk_status lk_export_head_make(lk_export_head *out, const lk_export_source *source, size_t budget,
                              int most_map_size, const lk_job *job, lk_error *err) {
    lk_status status;
    *out = (lk_export_head){.source = source, .actor = &out->own};
    if (source->scan) {
        LK_TRY(lk_scan_as_actor(&out->own, &out->texels, &source->asset, source->scan, budget, most_map_size,
                                job, err));
    } else if (budget && budget < source->actor.head.polygons.mesh.triangle_count) {
        LK_TRY(lk_actor_reduce(&out->own, &source->actor, budget, err));
        LK_TRY(find_frames(&out->whole_space, &source->actor, err));
    } else {
        out->actor = &source->actor;
    }
    out->map_size = source->scan ? out->own.map_size : lk_min_int(source->actor.map_size, most_map_size);
    LK_TRY(find_frames(&out->space, out->actor, err));
    status = find_patches(out, err);
done:
    return status;
}

void lk_export_head_free(lk_export_head *head) {
    lk_actor_free(&head->own);
    lk_tangent_space_free(&head->space);
    lk_tangent_space_free(&head->whole_space);
    free(head->face_patches), free(head->texels.spots);
    *head = (lk_export_head){0};
}

lk_status lk_export_head_map(lk_texture *out, const lk_export_head *head, int expression, lk_baked map,
                             const lk_job *job, lk_error *err) {
    const lk_actor *whole = &head->source->actor;
    const bool normal = map >= LK_BAKED_NORMAL_SPECULAR && map <= LK_BAKED_NORMAL_BLUE;
    const int channels = normal || map == LK_BAKED_ALBEDO || map == LK_BAKED_FLAT ? 3 : 1;
    char stem[PATH_MAX];
    lk_status status;
    *out = (lk_texture){0};
    if (lk_export_head_is_scan(head))
        return lk_scan_map(out, map, head->actor, &head->space, &head->texels, &head->source->asset, job,
                           err);
    LK_TRY(lk_job_check(job, err));
    LK_TRY(lk_actor_map_stem(stem, whole, expression, map, err));
    LK_TRY(lk_texture_read(out, stem, whole->tiles, whole->tile_count, head->map_size, job, err));
    if (out->size != head->map_size || out->channels != channels)
        return lk_fail(err, LK_BAD_INPUT, "%s: has %d channels of %d texels a side, expected %d of %d", stem,
                       out->channels, out->size, channels, whole->map_size);
    if (head->actor != whole && (normal || (map == LK_BAKED_DISPLACEMENT && expression < 0)))
        status = lk_texture_rebase(out, &head->actor->head, &head->space, &whole->head, &head->whole_space,
                                   job, err);
done:
    return status;
}

void lk_export_head_shift(lk_vec3 *positions_mm, lk_vec3 *normal_offsets, const lk_export_head *head,
                          const lk_vec3 *offsets_mm) {
    lk_mesh mesh = head->actor->head.polygons.mesh;
    for (size_t v = 0; v < mesh.vertex_count; v++)
        positions_mm[v] = lk_add(mesh.positions_mm[v], offsets_mm[v]);
    mesh.positions_mm = positions_mm;
    lk_mesh_normals(normal_offsets, &mesh);
    for (size_t v = 0; v < mesh.vertex_count; v++) {
        const lk_vec3 change = lk_sub(normal_offsets[v], head->space.normals[v]);
        const bool counts = lk_length(normal_offsets[v]) > 0.5f && lk_length(change) > 1e-4f;
        normal_offsets[v] = counts ? change : (lk_vec3){0};
    }
}
