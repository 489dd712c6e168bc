#include "core/formats/actor.h"

#include "core/file.h"
#include "core/formats/actor_arrays.h"
#include "core/formats/obj.h"
#include "core/formats/ply.h"
#include "core/memory.h"

#include <libgen.h>
#include <string.h>
#include <unistd.h>

#define ARRAYS_FILE "actor.bin"

enum { VERSION = 1, MOST_MAP_SIZE = 8192, FIRST_TILE = 1001 };

bool lk_is_actor(const char *path) {
    char manifest[PATH_MAX];
    lk_error ignored;
    const char *slash = strrchr(path, '/');
    return !strcasecmp(slash ? slash + 1 : path, LK_ACTOR_MANIFEST) ||
           (!lk_path_join(manifest, path, LK_ACTOR_MANIFEST, &ignored) && !access(manifest, F_OK));
}

lk_status lk_actor_map_stem(char out[PATH_MAX], const lk_actor *actor, int expression, lk_baked map,
                            lk_error *err) {
    return expression < 0 ? lk_path_format(out, err, "%s/maps/%s", actor->folder, lk_baked_names[map])
                          : lk_path_format(out, err, "%s/maps/%s/%s", actor->folder,
                                           actor->shapes[expression].name, lk_baked_names[map]);
}

static json_t *part_to_json(const lk_head_part *part) {
    if (part->baked) return json_pack("{ss sb}", "name", part->name, "baked", true);
    return json_pack("{ss sb ss* so so}", "name", part->name, "clear", part->clear, "texture",
                     part->texture[0] ? part->texture : NULL, "color", lk_json_from_floats(&part->color.x, 3),
                     "roughness", lk_json_from_float(part->roughness));
}

static json_t *shape_to_json(const lk_actor *actor, const lk_blendshape *shape) {
    json_t *out = json_pack("{ss ss}", "name", shape->name, "drive", lk_drive_names[shape->drive]);
    if (shape->action_unit[0]) out = lk_json_set(out, "action_unit", json_string(shape->action_unit));
    if (shape->expression >= 0)
        out = lk_json_set(out, "maps", json_string(actor->shapes[shape->expression].name));
    if (shape->map_shares) out = lk_json_set(out, "masked", json_true());
    if (shape->redundant) out = lk_json_set(out, "redundant", json_true());
    if (shape->drive == LK_DRIVE_CONTROL) return out;
    json_t *drivers = json_array();
    for (int d = 0; d < shape->driver_count; d++)
        drivers = lk_json_append(drivers, json_string(actor->shapes[shape->drivers[d]].name));
    out = lk_json_set(out, "drivers", drivers);
    return shape->drive == LK_DRIVE_BETWEEN ? lk_json_set(out, "span", lk_json_from_floats(shape->span, 3))
                                            : out;
}

static json_t *actor_to_json(const lk_actor *actor) {
    const lk_template *head = &actor->head;
    const lk_polygons *p = &head->polygons;
    json_t *landmarks = json_array(), *parts = json_array(), *tiles = json_array(), *shapes = json_array();
    json_t *joints = json_object();
    for (int i = 0; i < LK_LANDMARK_COUNT; i++)
        landmarks = lk_json_append(landmarks, json_integer(head->landmarks[i]));
    for (int i = 0; i < head->part_count; i++) parts = lk_json_append(parts, part_to_json(&head->parts[i]));
    for (int i = 0; i < actor->tile_count; i++) tiles = lk_json_append(tiles, json_integer(actor->tiles[i]));
    for (int i = 0; i < actor->shape_count; i++)
        shapes = lk_json_append(shapes, shape_to_json(actor, &actor->shapes[i]));
    for (int j = 0; j < LK_JOINT_COUNT; j++)
        joints = lk_json_set(joints, lk_joint_names[j], lk_json_from_floats(&actor->joints_mm[j].x, 3));
    return json_pack("{ss si s{si si si si} s{si si si} so so s{si so} so so si so}", "format",
                     LK_ACTOR_FORMAT, "version", VERSION, "mesh", "vertices", (int)p->mesh.vertex_count,
                     "uvs", (int)p->uv_count, "faces", (int)p->face_count, "corners",
                     (int)lk_polygons_corner_count(p), "template", "vertices",
                     (int)actor->template_vertex_count, "uvs", (int)actor->template_uv_count, "faces",
                     (int)actor->template_face_count, "landmarks", landmarks, "parts", parts, "maps", "size",
                     actor->map_size, "tiles", tiles, "scatter_radius_mm",
                     lk_json_from_floats(actor->scatter_radius_mm, 3), "joints_mm", joints, "expressions",
                     actor->expression_count, "shapes", shapes);
}

// The template's own part of the mesh, for other programs.
static lk_status write_meshes(const lk_output *output, const lk_actor *actor, lk_error *err) {
    const lk_vec3 *neutral_mm = actor->head.polygons.mesh.positions_mm;
    const char *names[LK_MAX_PARTS];
    for (int i = 0; i < actor->head.part_count; i++) names[i] = actor->head.parts[i].name;
    lk_polygons own = actor->head.polygons;
    own.mesh = lk_actor_template_mesh(actor, own.mesh.positions_mm);
    own.uv_count = actor->template_uv_count, own.face_count = actor->template_face_count;
    char path[PATH_MAX];
    lk_vec3 *shaped_mm;
    lk_status status;
    LK_TRY(LK_ALLOCATE(shaped_mm, own.mesh.vertex_count, err));
    LK_TRY(lk_output_path(path, output, err, LK_ACTOR_NEUTRAL ".obj"));
    LK_TRY(lk_obj_write(path, &own, 1, &(lk_obj_extras){.comment = "millimetres", .part_names = names}, err));
    LK_TRY(lk_output_path(path, output, err, LK_ACTOR_NEUTRAL ".ply"));
    LK_TRY(lk_ply_write(path, &own.mesh, err));
    own.mesh.positions_mm = shaped_mm;
    for (const lk_blendshape *shape = actor->shapes; shape < actor->shapes + actor->expression_count;
         shape++) {
        for (size_t v = 0; v < own.mesh.vertex_count; v++)
            shaped_mm[v] = lk_add(neutral_mm[v], shape->offsets_mm[v]);
        LK_TRY(lk_output_path(path, output, err, "shapes/%s.ply", shape->name));
        LK_TRY(lk_ply_write(path, &own.mesh, err));
    }
done:
    free(shaped_mm);
    return status;
}

lk_status lk_actor_write(const lk_output *output, const lk_actor *actor, json_t *notes, lk_error *err) {
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(write_meshes(output, actor, err));
    LK_TRY(lk_output_path(path, output, err, ARRAYS_FILE));
    LK_TRY(lk_actor_arrays_write(path, actor, err));
    LK_TRY(lk_output_path(path, output, err, LK_ACTOR_MANIFEST));
    json_t *root = actor_to_json(actor);
    if (notes) (void)json_object_update_missing(root, notes);
    status = lk_json_save(path, root, err);
done:
    return status;
}

static lk_status read_name(char out[LK_ACTOR_NAME_BYTES], lk_json field, lk_error *err) {
    const char *text;
    const lk_status status = lk_json_text(&text, field, err);
    if (status) return status;
    if (snprintf(out, LK_ACTOR_NAME_BYTES, "%s", text) < LK_ACTOR_NAME_BYTES) return LK_OK;
    return lk_json_fail(field, err, "is longer than the %d bytes allowed", LK_ACTOR_NAME_BYTES - 1);
}

static lk_status read_part(lk_head_part *part, lk_json field, lk_error *err) {
    const lk_json texture = lk_json_key(field, "texture");
    lk_status status;
    *part = (lk_head_part){0};
    LK_TRY(lk_json_object(field, LK_NAMES("baked", "clear", "texture"), err));
    LK_TRY(read_name(part->name, lk_json_key(field, "name"), err));
    LK_TRY(lk_json_optional_bool(&part->baked, field, "baked", err));
    if (part->baked) return LK_OK;
    LK_TRY(lk_json_optional_bool(&part->clear, field, "clear", err));
    LK_TRY(lk_json_floats(&part->color.x, 3, lk_json_key(field, "color"), 0, 1, err));
    LK_TRY(lk_json_float(&part->roughness, lk_json_key(field, "roughness"), 0, 1, err));
    if (texture.value) LK_TRY(read_name(part->texture, texture, err));
    // An export copies it, so it may not reach for another of the user's files.
    if (part->texture[0] == '/' || strstr(part->texture, ".."))
        return lk_json_fail(texture, err, "expected a file within the actor's folder");
done:
    return status;
}

static lk_status read_count(size_t *out, lk_json object, const char *key, size_t least, size_t most,
                            lk_error *err) {
    int count = 0;
    const lk_status status = lk_json_int(&count, lk_json_key(object, key), (int)least, (int)most, err);
    *out = (size_t)count;
    return status;
}

// The arrays are made, but not filled.
static lk_status read_head(lk_actor *actor, lk_json root, size_t arrays_bytes, lk_error *err) {
    const lk_json mesh = lk_json_key(root, "mesh"), own = lk_json_key(root, "template");
    const lk_json parts = lk_json_key(root, "parts"), landmarks = lk_json_key(root, "landmarks");
    const size_t most = LK_MAX_ACTOR_VERTICES;
    size_t vertices, uvs, faces, corners;
    lk_polygons polygons;
    lk_template head;
    int count;
    lk_status status;
    LK_TRY(read_count(&vertices, mesh, "vertices", 3, most, err));
    LK_TRY(read_count(&uvs, mesh, "uvs", 1, 8 * most, err));
    LK_TRY(read_count(&faces, mesh, "faces", 1, 2 * most, err));
    LK_TRY(read_count(&corners, mesh, "corners", 3 * faces, 8 * most, err));
    if (sizeof(lk_vec3) * vertices + sizeof(lk_vec2) * uvs + sizeof(lk_face_corner) * corners > arrays_bytes)
        return lk_json_fail(mesh, err, "is larger than " ARRAYS_FILE " can hold");
    LK_TRY(lk_polygons_create(&polygons, vertices, uvs, faces, corners, err));
    LK_TRY(lk_template_create(&head, &polygons, err));
    LK_TRY(lk_actor_create(actor, &head, err));
    LK_TRY(read_count(&actor->template_vertex_count, own, "vertices", 3, vertices, err));
    LK_TRY(read_count(&actor->template_uv_count, own, "uvs", 1, uvs, err));
    LK_TRY(read_count(&actor->template_face_count, own, "faces", 1, faces, err));
    LK_TRY(lk_json_list(&actor->head.part_count, parts, 1, LK_MAX_PARTS, err));
    for (int i = 0; i < actor->head.part_count; i++)
        LK_TRY(read_part(&actor->head.parts[i], lk_json_item(parts, i), err));
    LK_TRY(lk_json_list(&count, landmarks, LK_LANDMARK_COUNT, LK_LANDMARK_COUNT, err));
    for (int i = 0, vertex; i < count; i++) {
        LK_TRY(
            lk_json_int(&vertex, lk_json_item(landmarks, i), 0, (int)actor->template_vertex_count - 1, err));
        actor->head.landmarks[i] = (uint32_t)vertex;
    }
done:
    return status;
}

static lk_status read_maps_and_joints(lk_actor *actor, lk_json root, lk_error *err) {
    const lk_json maps = lk_json_key(root, "maps"), tiles = lk_json_key(maps, "tiles");
    lk_status status;
    LK_TRY(lk_json_int(&actor->map_size, lk_json_key(maps, "size"), 1, MOST_MAP_SIZE, err));
    LK_TRY(lk_json_list(&actor->tile_count, tiles, 1, LK_MAX_UV_TILES, err));
    for (int i = 0; i < actor->tile_count; i++)
        LK_TRY(lk_json_int(&actor->tiles[i], lk_json_item(tiles, i), i ? actor->tiles[i - 1] + 1 : FIRST_TILE,
                           FIRST_TILE + LK_MAX_UV_TILES - 1, err));
    LK_TRY(lk_json_floats(actor->scatter_radius_mm, 3, lk_json_key(root, "scatter_radius_mm"), 0, 100, err));
    for (int j = 0; j < LK_JOINT_COUNT; j++)
        LK_TRY(lk_json_floats(&actor->joints_mm[j].x, 3,
                              lk_json_key(lk_json_key(root, "joints_mm"), lk_joint_names[j]), -1e6, 1e6,
                              err));
done:
    return status;
}

// One of the first `count` shapes, by name.
static lk_status read_reference(int *out, const lk_actor *actor, int count, lk_json field, lk_error *err) {
    const char *name;
    const lk_status status = lk_json_text(&name, field, err);
    if (status) return status;
    *out = lk_actor_find_shape(actor, name);
    return *out >= 0 && *out < count
               ? LK_OK
               : lk_json_fail(field, err, "%s is not a shape that can stand here", name);
}

static lk_status read_drive(lk_blendshape *shape, const lk_actor *actor, lk_json field, lk_error *err) {
    const lk_json drivers = lk_json_key(field, "drivers"), span = lk_json_key(field, "span");
    int drive = LK_DRIVE_CONTROL;
    lk_status status;
    LK_TRY(lk_json_optional_choice(&drive, field, "drive", lk_drive_names, err));
    shape->drive = (lk_drive)drive;
    if (drive == LK_DRIVE_CONTROL) return LK_OK;
    LK_TRY(lk_json_list(&shape->driver_count, drivers, 1, LK_MAX_DRIVERS, err));
    for (int d = 0; d < shape->driver_count; d++)
        LK_TRY(
            read_reference(&shape->drivers[d], actor, actor->shape_count - 1, lk_json_item(drivers, d), err));
    if (drive != LK_DRIVE_BETWEEN) return LK_OK;
    LK_TRY(lk_json_floats(shape->span, 3, span, -100, 100, err));
    if (shape->span[1] < shape->span[0] + 1e-3f || shape->span[2] < shape->span[1] + 1e-3f)
        return lk_json_fail(span, err, "expected three rising weights");
done:
    return status;
}

static lk_status read_shape(lk_actor *actor, lk_json field, lk_error *err) {
    const lk_json maps = lk_json_key(field, "maps"), named = lk_json_key(field, "name");
    char name[LK_ACTOR_NAME_BYTES];
    lk_blendshape *shape;
    bool masked = false;
    lk_status status;
    LK_TRY(lk_json_object(field, LK_NAMES("drive", "maps", "masked", "redundant"), err));
    LK_TRY(read_name(name, named, err));
    if (!lk_name_suits_folder(name)) return lk_json_fail(named, err, "may hold none of " LK_NOT_IN_NAMES);
    if (lk_actor_add_shape(&shape, actor, name, err)) return lk_json_fail(named, err, "%s", err->message);
    if (lk_json_key(field, "action_unit").value)
        LK_TRY(read_name(shape->action_unit, lk_json_key(field, "action_unit"), err));
    if (maps.value) LK_TRY(read_reference(&shape->expression, actor, actor->expression_count, maps, err));
    LK_TRY(lk_json_optional_bool(&shape->redundant, field, "redundant", err));
    LK_TRY(lk_json_optional_bool(&masked, field, "masked", err));
    if (masked) LK_TRY(LK_ALLOCATE(shape->map_shares, actor->head.polygons.mesh.vertex_count, err));
    status = read_drive(shape, actor, field, err);
done:
    return status;
}

lk_status lk_actor_read(lk_actor *out, const char *path, lk_error *err) {
    *out = (lk_actor){0};
    char manifest[PATH_MAX], arrays[PATH_MAX];
    lk_json root = {0};
    FILE *file = NULL;
    size_t bytes;
    int count;
    lk_status status;
    LK_TRY(lk_path_manifest(manifest, path, LK_ACTOR_MANIFEST, err));
    LK_TRY(lk_json_load(&root, manifest, LK_ACTOR_FORMAT, VERSION, err));
    LK_TRY(lk_path_resolve(arrays, manifest, ARRAYS_FILE, err));
    LK_TRY(lk_file_open(&file, &bytes, arrays, err));
    LK_TRY(read_head(out, root, bytes, err));
    LK_TRY(read_maps_and_joints(out, root, err));
    const lk_json shapes = lk_json_key(root, "shapes");
    LK_TRY(lk_json_list(&count, shapes, 0, LK_MAX_BLENDSHAPES, err));
    if ((size_t)count * out->head.polygons.mesh.vertex_count * sizeof(lk_vec3) > bytes)
        LK_TRY(lk_json_fail(shapes, err, "are more than " ARRAYS_FILE " can hold"));
    LK_TRY(lk_json_int(&out->expression_count, lk_json_key(root, "expressions"), 0,
                       lk_min_int(count, LK_MAX_EXPRESSIONS), err));
    for (int i = 0; i < count; i++) LK_TRY(read_shape(out, lk_json_item(shapes, i), err));
    LK_TRY(lk_actor_arrays_read(out, file, arrays, err));
    LK_TRY(lk_path_format(out->folder, err, "%s", dirname(manifest)));
done:
    if (file) (void)fclose(file);
    lk_json_free(&root);
    if (status) lk_actor_free(out);
    return status;
}
