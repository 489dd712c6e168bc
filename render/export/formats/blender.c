#include "render/export/formats/blender.h"

#include "core/file.h"
#include "core/memory.h"
#include "core/page/page.h"

LK_EMBED_TEXT(lk_blender_script, "render/export/formats/blender.py");

// Its size in bytes, and then its 32-bit numbers.
static void write_array(FILE *file, const void *items, size_t count, size_t size) {
    (void)fwrite(&(uint64_t){count * size}, sizeof(uint64_t), 1, file);
    if (count) (void)fwrite(items, size, count, file);
}

// In the order in which the script reads them. `places` has room for a number for each vertex or each face.
static void write_arrays(FILE *file, const lk_level *level, uint32_t *places, lk_vec3 *offsets_mm) {
    const lk_actor *actor = level->head->actor;
    const lk_polygons *polygons = &actor->head.polygons;
    const size_t count = polygons->mesh.vertex_count, keys = (size_t)level->clip->count;
    write_array(file, polygons->mesh.positions_mm, count, sizeof(lk_vec3));
    write_array(file, level->head->space.normals, count, sizeof(lk_vec3));
    write_array(file, polygons->uvs, polygons->uv_count, sizeof(lk_vec2));
    write_array(file, polygons->face_starts, polygons->face_count + 1, sizeof(uint32_t));
    write_array(file, polygons->corners, lk_polygons_corner_count(polygons), sizeof(lk_face_corner));
    for (size_t f = 0; f < polygons->face_count; f++) places[f] = polygons->face_parts[f];
    write_array(file, places, polygons->face_count, sizeof *places);
    if (!lk_level_has_rig(level)) return;
    write_array(file, actor->joint_shares, count, sizeof(lk_joint_shares));
    for (const lk_blendshape *shape = actor->shapes; shape < actor->shapes + actor->shape_count; shape++) {
        size_t moved = 0;
        for (uint32_t v = 0; v < count; v++)
            if (lk_length(shape->offsets_mm[v]) > 0)
                places[moved] = v, offsets_mm[moved++] = shape->offsets_mm[v];
        write_array(file, places, moved, sizeof *places);
        write_array(file, offsets_mm, moved, sizeof *offsets_mm);
        write_array(file, shape->map_shares, shape->map_shares ? count : 0, sizeof(float));
    }
    write_array(file, level->clip->times_s, keys, sizeof(float));
    write_array(file, level->clip->weights, keys * (size_t)actor->shape_count, sizeof(float));
    write_array(file, level->clip->joints, keys, sizeof(lk_clip_joints));
}

lk_status lk_blender_write(const lk_level *level, lk_error *err) {
    const lk_polygons *polygons = &level->head->actor->head.polygons;
    char path[PATH_MAX];
    uint32_t *places;
    lk_vec3 *offsets_mm = NULL;
    FILE *file;
    lk_status status;
    LK_TRY(LK_ALLOCATE(places, polygons->mesh.vertex_count + polygons->face_count, err));
    LK_TRY(LK_ALLOCATE(offsets_mm, polygons->mesh.vertex_count, err));
    LK_TRY(lk_level_create(&file, path, level, "blender.bin",
                           (lk_file_facts){"the mesh and the rig, for blender.py", NULL, "mm"}, err));
    write_arrays(file, level, places, offsets_mm);
    LK_TRY(lk_file_finish(file, path, err));
    if (level->number) goto done;
    LK_TRY(lk_level_create(&file, path, level, "blender.py", (lk_file_facts){.holds = "a script for Blender"},
                           err));
    (void)fputs(lk_blender_script, file);
    status = lk_file_finish(file, path, err);
done:
    free(places), free(offsets_mm);
    return status;
}
