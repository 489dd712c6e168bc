#include "render/export/formats/gltf_mesh.h"

#include "core/geometry/uv.h"
#include "core/memory.h"

#include <string.h>

// glTF has one index for all of a corner's values, so a vertex is split where its UV or its tangent differs.
typedef struct {
    uint32_t vertex;
    struct {
        lk_vec2 uv;
        lk_tangent tangent;
    } own;
    uint32_t place; // among the primitive's indices
} corner;

typedef struct {
    size_t count;
    corner *vertices;
    json_t *description;
} primitive;

// In the order of the mesh's own vertices.
static int compare_corners(const void *first, const void *second) {
    const corner *a = first, *b = second;
    if (a->vertex != b->vertex) return a->vertex < b->vertex ? -1 : 1;
    return memcmp((const void *)&a->own, (const void *)&b->own, sizeof a->own);
}

static size_t list_corners(corner *out, const lk_export_head *head, int patch) {
    const lk_polygons *polygons = &head->actor->head.polygons;
    const int tile = head->patches[patch].tile;
    const int from_first = tile < 0 ? 0 : head->actor->tiles[tile] - LK_FIRST_UV_TILE;
    const int column = from_first % 10, row = from_first / 10;
    uint32_t count = 0;
    for (size_t i = 0; i < 3 * polygons->mesh.triangle_count; i++) {
        if (head->face_patches[polygons->triangle_faces[i / 3]] != patch) continue;
        const lk_vec2 uv = lk_polygons_uv(polygons, i / 3, (int)(i % 3));
        if (out)
            out[count] = (corner){polygons->mesh.triangles[i / 3].corner[i % 3],
                                  {{uv.x - (float)column, (float)(row + 1) - uv.y}, head->space.tangents[i]},
                                  count};
        count++;
    }
    return count;
}

static void gather_vectors(lk_vec3 *out, const primitive *p, const lk_vec3 *values, float scale) {
    for (size_t i = 0; i < p->count; i++) out[i] = lk_scale(values[p->vertices[i].vertex], scale);
}

// `spare` has five floats for each vertex.
static json_t *add_attributes(lk_glb *glb, const lk_level *level, const primitive *p, float *spare) {
    const lk_actor *actor = level->head->actor;
    json_t *out = json_object();
#define ADD(name, items, width, type)                                                                        \
    out = lk_json_set(out, name,                                                                             \
                      json_integer(lk_glb_array(glb, items, p->count, width, type, LK_GL_VERTICES)))
    gather_vectors((lk_vec3 *)spare, p, actor->head.polygons.mesh.positions_mm, 1 / level->unit_mm);
    ADD("POSITION", spare, 3, LK_GL_FLOAT);
    gather_vectors((lk_vec3 *)spare, p, level->head->space.normals, 1);
    ADD("NORMAL", spare, 3, LK_GL_FLOAT);
    for (size_t i = 0; i < p->count; i++)
        memcpy(spare + 4 * i, &p->vertices[i].own.tangent, sizeof(lk_tangent));
    ADD("TANGENT", spare, 4, LK_GL_FLOAT);
    for (size_t i = 0; i < p->count; i++) memcpy(spare + 2 * i, &p->vertices[i].own.uv, sizeof(lk_vec2));
    ADD("TEXCOORD_0", spare, 2, LK_GL_FLOAT);
    if (!lk_level_has_rig(level)) return out;
    uint8_t *joints = (uint8_t *)(spare + 4 * p->count);
    for (size_t i = 0; i < p->count; i++) {
        const lk_holders holders = lk_vertex_holders(actor, p->vertices[i].vertex);
        memcpy(joints + 4 * i, holders.joints, sizeof holders.joints);
        memcpy(spare + 4 * i, holders.weights, sizeof holders.weights);
    }
    ADD("JOINTS_0", joints, 4, LK_GL_UNSIGNED_BYTE);
    ADD("WEIGHTS_0", spare, 4, LK_GL_FLOAT);
    for (size_t i = 0; i < p->count; i++) spare[i] = (float)p->vertices[i].vertex;
    ADD("_VERTEX", spare, 1, LK_GL_FLOAT);
#undef ADD
    return out;
}

static lk_status add_primitive(primitive *out, lk_glb *glb, const lk_level *level, int patch, lk_error *err) {
    const size_t count = list_corners(NULL, level->head, patch);
    uint32_t *indices = NULL;
    float *spare = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->vertices, count, err));
    LK_TRY(LK_ALLOCATE(indices, count, err));
    qsort(out->vertices, list_corners(out->vertices, level->head, patch), sizeof(corner), compare_corners);
    for (size_t i = 0; i < count; i++) {
        const corner next = out->vertices[i];
        if (!i || compare_corners(&next, &out->vertices[out->count - 1])) out->vertices[out->count++] = next;
        indices[next.place] = (uint32_t)out->count - 1;
    }
    LK_TRY(LK_ALLOCATE(spare, 5 * out->count, err));
    json_t *attributes = add_attributes(glb, level, out, spare);
    out->description =
        json_pack("{so si si so*}", "attributes", attributes, "indices",
                  lk_glb_array(glb, indices, count, 1, LK_GL_UNSIGNED_INT, LK_GL_INDICES), "material", patch,
                  "targets", level->head->actor->shape_count ? json_array() : NULL);
done:
    free(indices), free(spare);
    return status;
}

static lk_status add_target(lk_glb *glb, const lk_level *level, const primitive *primitives,
                            const lk_blendshape *shape, lk_error *err) {
    const size_t count = level->head->actor->head.polygons.mesh.vertex_count;
    size_t most = count;
    for (int i = 0; i < level->head->patch_count; i++)
        most = primitives[i].count > most ? primitives[i].count : most;
    lk_vec3 *turns;
    if (LK_ALLOCATE(turns, count + most, err)) return LK_NO_MEMORY;
    lk_vec3 *spare = turns + count;
    lk_export_head_shift(spare, turns, level->head, shape->offsets_mm);
    for (const primitive *p = primitives; p < primitives + level->head->patch_count; p++) {
        gather_vectors(spare, p, shape->offsets_mm, 1 / level->unit_mm);
        const int position = lk_glb_offsets(glb, spare, p->count);
        gather_vectors(spare, p, turns, 1);
        json_t *target =
            json_pack("{si si}", "POSITION", position, "NORMAL", lk_glb_offsets(glb, spare, p->count));
        glb->failed |= json_array_append_new(json_object_get(p->description, "targets"), target) != 0;
    }
    free(turns);
    return LK_OK;
}

lk_status lk_gltf_add_mesh(lk_glb *glb, const lk_level *level, lk_error *err) {
    const lk_actor *actor = level->head->actor;
    primitive primitives[LK_MAX_PARTS] = {0};
    json_t *list = json_array(), *names = json_array(), *weights = json_array();
    lk_status status;
    for (int i = 0; i < level->head->patch_count; i++) {
        LK_TRY(add_primitive(&primitives[i], glb, level, i, err));
        list = lk_json_append(list, json_incref(primitives[i].description));
    }
    for (int s = 0; s < actor->shape_count; s++) {
        LK_TRY(add_target(glb, level, primitives, &actor->shapes[s], err));
        names = lk_json_append(names, json_string(actor->shapes[s].name));
        weights = lk_json_append(weights, json_integer(0));
    }
    json_t *mesh = json_pack("{ss sO}", "name", "face", "primitives", list);
    if (actor->shape_count)
        mesh = lk_json_set(lk_json_set(mesh, "weights", json_incref(weights)), "extras",
                           json_pack("{sO}", "targetNames", names));
    (void)lk_glb_add(glb, "meshes", mesh);
    status = LK_OK;
done:
    for (int i = 0; i < level->head->patch_count; i++)
        free(primitives[i].vertices), json_decref(primitives[i].description);
    json_decref(list), json_decref(names), json_decref(weights);
    return status;
}
