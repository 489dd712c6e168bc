#include "render/export/formats/gltf.h"

#include "core/memory.h"
#include "render/export/formats/gltf_mesh.h"
#include "render/export/maps/basic.h"

#include <string.h>

#define SPECULAR_EXTENSION "KHR_materials_specular"
#define USUAL_REFLECTANCE 0.04f // glTF's, which that extension's colour scales

enum { GL_LINEAR = 9729, GL_TRILINEAR = 9987, GL_CLAMP = 33071, GL_REPEAT = 10497 };
enum { MESH_NODE, FIRST_JOINT_NODE };

// A reference to the picture, which is embedded unless it has been already.
static lk_status add_texture(json_t **out, lk_glb *glb, const lk_level *level, const char *name, int wrap,
                             lk_error *err) {
    const json_t *images = json_object_get(glb->root, "images");
    const char *label = strrchr(name, '/') + 1;
    size_t index = 0;
    while (index < json_array_size(images) &&
           strcmp(lk_json_text_of(json_array_get(images, index), "name"), label) != 0)
        index++;
    if (index == json_array_size(images)) {
        const long start = ftell(glb->buffer);
        const lk_status status = lk_level_copy(glb->buffer, level, name, err);
        if (status) return status;
        const int image = lk_glb_add(glb, "images",
                                     json_pack("{ss ss si}", "name", label, "mimeType", "image/png",
                                               "bufferView", lk_glb_view(glb, start, 0)));
        const int sampler = lk_glb_add(glb, "samplers",
                                       json_pack("{si si si si}", "magFilter", GL_LINEAR, "minFilter",
                                                 GL_TRILINEAR, "wrapS", wrap, "wrapT", wrap));
        (void)lk_glb_add(glb, "textures", json_pack("{si si}", "source", image, "sampler", sampler));
    }
    *out = json_pack("{si}", "index", (int)index);
    return LK_OK;
}

static lk_status add_skin_material(lk_glb *glb, const lk_level *level, lk_export_patch patch, lk_error *err) {
    static const char *const stems[] = {LK_BASIC_COLOR, LK_BASIC_PACKED, LK_BASIC_NORMAL, LK_BASIC_SPECULAR};
    const double gain = LK_BASIC_MOST_SPECULAR / USUAL_REFLECTANCE;
    json_t *maps[4] = {0};
    lk_status status;
    for (int i = 0; i < 4; i++)
        LK_TRY(add_texture(&maps[i], glb, level, lk_level_map_name(level, stems[i], patch.tile, "png").text,
                           GL_CLAMP, err));
    (void)lk_glb_add(glb, "materials",
                     json_pack("{ss s{sO si sO} sO sO s{s{s[fff] sO}}}", "name",
                               lk_level_part_name(level, patch).text, "pbrMetallicRoughness",
                               "baseColorTexture", maps[0], "metallicFactor", 0, "metallicRoughnessTexture",
                               maps[1], "occlusionTexture", maps[1], "normalTexture", maps[2], "extensions",
                               SPECULAR_EXTENSION, "specularColorFactor", gain, gain, gain,
                               "specularColorTexture", maps[3]));
    if (!json_object_get(glb->root, "extensionsUsed"))
        (void)lk_glb_add(glb, "extensionsUsed", json_string(SPECULAR_EXTENSION));
done:
    for (int i = 0; i < 4; i++) json_decref(maps[i]);
    return status;
}

static lk_status add_plain_material(lk_glb *glb, const lk_level *level, lk_export_patch patch,
                                    lk_error *err) {
    const lk_head_part *part = &level->head->actor->head.parts[patch.part];
    const lk_vec3 color = part->texture[0] ? (lk_vec3){1, 1, 1} : part->color;
    json_t *picture = NULL;
    const lk_status status =
        part->texture[0]
            ? add_texture(&picture, glb, level, lk_basic_part_picture(patch.part).text, GL_REPEAT, err)
            : LK_OK;
    (void)lk_glb_add(glb, "materials",
                     json_pack("{ss s{s[fffi] so* si sf} ss*}", "name", lk_level_part_name(level, patch).text,
                               "pbrMetallicRoughness", "baseColorFactor", lk_clamp(color.x, 0, 1),
                               lk_clamp(color.y, 0, 1), lk_clamp(color.z, 0, 1), !part->clear,
                               "baseColorTexture", picture, "metallicFactor", 0, "roughnessFactor",
                               sqrtf(lk_clamp(part->roughness, 0, 1)), "alphaMode",
                               part->clear ? "MASK" : NULL));
    return status;
}

static void add_skeleton(lk_glb *glb, const lk_level *level) {
    const lk_actor *actor = level->head->actor;
    float from_rest[LK_JOINT_COUNT][16] = {0};
    json_t *joints = json_array();
    for (int j = 0; j < LK_JOINT_COUNT; j++) {
        const lk_vec3 offset = lk_scale(lk_joint_offset_mm(actor, j), 1 / level->unit_mm);
        const lk_vec3 back = lk_scale(actor->joints_mm[j], -1 / level->unit_mm);
        json_t *children = NULL;
        for (int child = j + 1; child < LK_JOINT_COUNT; child++)
            if (lk_joint_parents[child] == j)
                children = lk_json_append(children ? children : json_array(),
                                          json_integer(FIRST_JOINT_NODE + child));
        json_t *node = json_pack("{ss s[fff] so*}", "name", lk_joint_names[j], "translation", offset.x,
                                 offset.y, offset.z, "children", children);
        joints = lk_json_append(joints, json_integer(lk_glb_add(glb, "nodes", node)));
        from_rest[j][0] = from_rest[j][5] = from_rest[j][10] = from_rest[j][15] = 1;
        memcpy(&from_rest[j][12], &back, sizeof back);
    }
    (void)lk_glb_add(glb, "skins",
                     json_pack("{ss so si si}", "name", "skeleton", "joints", joints, "skeleton",
                               FIRST_JOINT_NODE, "inverseBindMatrices",
                               lk_glb_array(glb, from_rest, LK_JOINT_COUNT, 16, LK_GL_FLOAT, 0)));
}

typedef struct {
    json_t *samplers, *channels;
    int times;
} channel_list;

static void add_channel(channel_list *c, int node, const char *path, int values) {
    c->channels =
        lk_json_append(c->channels, json_pack("{si s{si ss}}", "sampler", (int)json_array_size(c->samplers),
                                              "target", "node", node, "path", path));
    c->samplers = lk_json_append(c->samplers, json_pack("{si si}", "input", c->times, "output", values));
}

static lk_status add_animation(lk_glb *glb, const lk_level *level, lk_error *err) {
    const lk_clip *clip = level->clip;
    const size_t count = (size_t)clip->count, shapes = (size_t)level->head->actor->shape_count;
    lk_rotation *turns;
    if (LK_ALLOCATE(turns, count, err)) return LK_NO_MEMORY;
    channel_list c = {json_array(), json_array(), lk_glb_array(glb, clip->times_s, count, 1, LK_GL_FLOAT, 0)};
    if (shapes)
        add_channel(&c, MESH_NODE, "weights",
                    lk_glb_array(glb, clip->weights, count * shapes, 1, LK_GL_FLOAT, 0));
    for (int j = 0; j < LK_JOINT_COUNT; j++) {
        for (size_t key = 0; key < count; key++) turns[key] = clip->joints[key].turns[j];
        add_channel(&c, FIRST_JOINT_NODE + j, "rotation", lk_glb_array(glb, turns, count, 4, LK_GL_FLOAT, 0));
    }
    lk_vec3 *places = (lk_vec3 *)turns;
    for (size_t key = 0; key < count; key++)
        places[key] = lk_scale(clip->joints[key].root_mm, 1 / level->unit_mm);
    add_channel(&c, FIRST_JOINT_NODE, "translation", lk_glb_array(glb, places, count, 3, LK_GL_FLOAT, 0));
    (void)lk_glb_add(
        glb, "animations",
        json_pack("{ss so so}", "name", "performance", "samplers", c.samplers, "channels", c.channels));
    free(turns);
    return LK_OK;
}

lk_status lk_gltf_write(const lk_level *level, lk_error *err) {
    const bool rigged = lk_level_has_rig(level);
    lk_glb glb;
    lk_status status = lk_glb_begin(&glb, level->comment, err);
    if (status) return status;
    for (int i = 0; i < level->head->patch_count; i++) {
        const lk_export_patch patch = level->head->patches[i];
        LK_TRY(patch.tile < 0 ? add_plain_material(&glb, level, patch, err)
                              : add_skin_material(&glb, level, patch, err));
    }
    LK_TRY(lk_gltf_add_mesh(&glb, level, err));
    (void)lk_glb_add(
        &glb, "nodes",
        json_pack("{ss si so*}", "name", "face", "mesh", 0, "skin", rigged ? json_integer(0) : NULL));
    if (rigged) add_skeleton(&glb, level);
    if (level->clip->count) LK_TRY(add_animation(&glb, level, err));
    const int scene = lk_glb_add(
        &glb, "scenes", json_pack(rigged ? "{s[ii]}" : "{s[i]}", "nodes", MESH_NODE, FIRST_JOINT_NODE));
    glb.failed |= json_object_set_new(glb.root, "scene", json_integer(scene)) != 0;
done:
    return lk_glb_finish(&glb, level->model, status, err);
}
