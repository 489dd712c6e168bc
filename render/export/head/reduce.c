#include "render/export/head/reduce.h"

#include "core/memory.h"

#include <meshoptimizer.h>
#include <string.h>

enum { PINNING_ROUNDS = 12, TRIANGLES_PER_PIN = 12 };
#define LEAST_UV_SHARE 0.1f
#define JAW_SCALE 0.35f // teeth are seldom seen, so they are judged as if this much smaller

// A vertex as one material and one island of UVs have it.
typedef struct {
    lk_vec3 position_mm;
    lk_vec2 uv;
    uint32_t vertex, part;
} wedge;

typedef struct {
    size_t wedge_count, index_count;
    wedge *wedges;
    uint32_t *indices;
} wedge_mesh;

// The simplifier sees one pose. In this one the face is bent wherever a shape bends it, so lids and lips keep
// the triangles that they need to move.
static lk_vec3 stirred_position(const lk_actor *actor, uint32_t vertex) {
    const lk_region region = actor->head.regions[vertex];
    if (region == LK_REGION_UPPER_JAW || region == LK_REGION_LOWER_JAW)
        return lk_scale(actor->head.polygons.mesh.positions_mm[vertex], JAW_SCALE);
    lk_vec3 sum_mm = {0};
    float length_mm = 0, longest_mm = 0;
    for (int s = 0; s < actor->shape_count; s++) {
        const lk_vec3 offset_mm = actor->shapes[s].offsets_mm[vertex];
        sum_mm = lk_add(sum_mm, offset_mm);
        length_mm += lk_length(offset_mm), longest_mm = lk_max(longest_mm, lk_length(offset_mm));
    }
    return lk_add_scaled(actor->head.polygons.mesh.positions_mm[vertex], sum_mm,
                         0.5f * longest_mm / (length_mm + FLT_MIN));
}

static lk_status find_wedges(wedge_mesh *out, const lk_actor *actor, lk_error *err) {
    const lk_polygons *polygons = &actor->head.polygons;
    const size_t most = 3 * polygons->mesh.triangle_count;
    wedge *corners;
    lk_status status;
    LK_TRY(LK_ALLOCATE(corners, most, err));
    LK_TRY(LK_ALLOCATE(out->wedges, 2 * most, err)); // with room for those that pin
    LK_TRY(LK_ALLOCATE(out->indices, most, err));
    for (size_t i = 0; i < most; i++) {
        const uint32_t part = polygons->face_parts[polygons->triangle_faces[i / 3]];
        if (actor->head.parts[part].clear) continue;
        corners[out->index_count++] = (wedge){.uv = lk_polygons_uv(polygons, i / 3, (int)(i % 3)),
                                              .vertex = polygons->mesh.triangles[i / 3].corner[i % 3],
                                              .part = part};
    }
    out->wedge_count = meshopt_generateVertexRemap(out->indices, NULL, out->index_count, corners,
                                                   out->index_count, sizeof(wedge));
    meshopt_remapVertexBuffer(out->wedges, corners, out->index_count, sizeof(wedge), out->indices);
    for (size_t i = 0; i < out->wedge_count; i++)
        out->wedges[i].position_mm = stirred_position(actor, out->wedges[i].vertex);
done:
    free(corners);
    return status;
}

static float uv_area(const wedge *wedges, const uint32_t corner[3]) {
    const lk_vec2 a = wedges[corner[0]].uv, b = wedges[corner[1]].uv, c = wedges[corner[2]].uv;
    return (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
}

static float area(const wedge *wedges, const uint32_t corner[3]) {
    const lk_vec3 a = wedges[corner[0]].position_mm;
    return lk_length(
        lk_cross(lk_sub(wedges[corner[1]].position_mm, a), lk_sub(wedges[corner[2]].position_mm, a)));
}

typedef struct {
    float uv_area, area; // of the whole mesh's triangles round a wedge; the first has a sign
    bool kept;
} wedge_facts;

// Whether a triangle's UVs are turned over, or far smaller than they were at any of its corners.
static bool is_folded(const wedge *wedges, const wedge_facts *facts, const uint32_t corner[3]) {
    const float density = uv_area(wedges, corner) / (area(wedges, corner) + FLT_MIN);
    for (int k = 0; k < 3; k++) {
        const float was = facts[corner[k]].uv_area / (facts[corner[k]].area + FLT_MIN);
        if (was == 0 || density / was > LEAST_UV_SHARE) return false;
    }
    return true;
}

// The lost wedge nearest to the middle of the triangle's longest edge, or the count of wedges.
static size_t find_splitter(const wedge_mesh *mesh, const wedge_facts *facts, const uint32_t corner[3]) {
    lk_vec3 middle_mm = {0};
    float reach_mm = 0;
    for (int k = 0; k < 3; k++) {
        const lk_vec3 from = mesh->wedges[corner[k]].position_mm,
                      to = mesh->wedges[corner[(k + 1) % 3]].position_mm;
        const float half_mm = lk_length(lk_sub(to, from)) / 2;
        if (half_mm > reach_mm) reach_mm = half_mm, middle_mm = lk_lerp(from, to, 0.5f);
    }
    size_t found = mesh->wedge_count;
    for (size_t i = 0; i < mesh->wedge_count; i++) {
        if (facts[i].kept || mesh->wedges[i].part != mesh->wedges[corner[0]].part) continue;
        const float distance_mm = lk_length(lk_sub(mesh->wedges[i].position_mm, middle_mm));
        if (distance_mm < reach_mm) reach_mm = distance_mm, found = i;
    }
    return found;
}

static size_t collapse(uint32_t *out, const wedge_mesh *mesh, size_t pins, size_t budget) {
    return meshopt_simplify(out, mesh->indices, mesh->index_count, &mesh->wedges->position_mm.x,
                            mesh->wedge_count + 2 * pins, sizeof(wedge), 3 * budget, 1, 0, NULL);
}

// The simplifier knows nothing of UVs, and may fold them. It leaves alone a position that three wedges have,
// so two more pin a vertex within each fold, and it starts again.
static lk_status simplify(wedge_mesh *mesh, const lk_head_part *parts, size_t budget, lk_error *err) {
    wedge_facts *facts;
    uint32_t *indices = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(facts, mesh->wedge_count, err));
    LK_TRY(LK_ALLOCATE(indices, mesh->index_count, err));
    for (size_t i = 0; i < mesh->index_count; i++) {
        facts[mesh->indices[i]].uv_area += uv_area(mesh->wedges, mesh->indices + i / 3 * 3);
        facts[mesh->indices[i]].area += area(mesh->wedges, mesh->indices + i / 3 * 3);
    }
    size_t pins = 0, count = collapse(indices, mesh, 0, budget);
    for (int round = 0; round < PINNING_ROUNDS; round++) {
        const size_t before = pins;
        for (size_t i = 0; i < mesh->wedge_count; i++) facts[i].kept = false;
        for (size_t i = 0; i < count; i++) facts[indices[i]].kept = true;
        for (size_t i = 0; i < count && pins < budget / TRIANGLES_PER_PIN; i += 3) {
            const lk_head_part *part = &parts[mesh->wedges[indices[i]].part];
            if (!part->baked || !is_folded(mesh->wedges, facts, indices + i)) continue;
            const size_t found = find_splitter(mesh, facts, indices + i);
            if (found == mesh->wedge_count) continue;
            wedge *added = mesh->wedges + mesh->wedge_count + 2 * pins++;
            added[0] = added[1] = mesh->wedges[found], facts[found].kept = true;
        }
        if (pins == before) break;
        count = collapse(indices, mesh, pins, budget);
    }
    if (pins && count > 3 * budget) count = collapse(indices, mesh, 0, budget);
    free(mesh->indices);
    mesh->indices = indices, mesh->index_count = count, indices = NULL;
done:
    free(facts), free(indices);
    return status;
}

// Numbers the marked places from 1, in order, and gives their count.
static size_t number_marks(uint32_t *marks, size_t count) {
    uint32_t used = 0;
    for (size_t i = 0; i < count; i++) marks[i] = marks[i] ? ++used : 0;
    return used;
}

// `numbers` gets each of the whole's vertices' new place, counted from 1, or 0.
static lk_status make_polygons(lk_polygons *out, uint32_t *numbers, const wedge_mesh *kept,
                               const lk_mesh *whole, lk_error *err) {
    uint32_t *uvs;
    lk_status status;
    LK_TRY(LK_ALLOCATE(uvs, kept->wedge_count, err));
    for (size_t i = 0; i < kept->index_count; i++)
        uvs[kept->indices[i]] = numbers[kept->wedges[kept->indices[i]].vertex] = 1;
    LK_TRY(lk_polygons_create(out, number_marks(numbers, whole->vertex_count),
                              number_marks(uvs, kept->wedge_count), kept->index_count / 3, kept->index_count,
                              err));
    for (size_t i = 0; i < kept->index_count; i++) {
        const wedge *from = &kept->wedges[kept->indices[i]];
        const lk_face_corner corner = out->corners[i] =
            (lk_face_corner){numbers[from->vertex] - 1, uvs[kept->indices[i]] - 1};
        out->mesh.positions_mm[corner.vertex] = whole->positions_mm[from->vertex];
        out->uvs[corner.uv] = from->uv;
        out->face_starts[i / 3] = (uint32_t)(i - i % 3), out->face_parts[i / 3] = (uint8_t)from->part;
    }
    lk_polygons_split(out);
done:
    free(uvs);
    return status;
}

static void pick(void *to, const void *from, size_t size, const uint32_t *numbers, size_t count) {
    for (size_t v = 0; v < count; v++)
        if (numbers[v]) memcpy((char *)to + (numbers[v] - 1) * size, (const char *)from + v * size, size);
}

static lk_status copy_rig(lk_actor *out, const lk_actor *whole, const uint32_t *numbers, lk_error *err) {
    const size_t count = whole->head.polygons.mesh.vertex_count;
    lk_status status = LK_OK;
    memcpy(out->folder, whole->folder, sizeof out->folder);
    memcpy(out->head.parts, whole->head.parts, (size_t)whole->head.part_count * sizeof(lk_head_part));
    memcpy(out->tiles, whole->tiles, sizeof out->tiles);
    memcpy(out->scatter_radius_mm, whole->scatter_radius_mm, sizeof out->scatter_radius_mm);
    memcpy(out->joints_mm, whole->joints_mm, sizeof out->joints_mm);
    out->head.part_count = whole->head.part_count, out->tile_count = whole->tile_count;
    out->map_size = whole->map_size, out->expression_count = whole->expression_count;
    pick(out->joint_shares, whole->joint_shares, sizeof(lk_joint_shares), numbers, count);
    for (const lk_blendshape *from = whole->shapes; from < whole->shapes + whole->shape_count; from++) {
        lk_blendshape *shape;
        LK_TRY(lk_actor_add_shape(&shape, out, from->name, err));
        lk_vec3 *offsets_mm = shape->offsets_mm;
        *shape = *from, shape->offsets_mm = offsets_mm, shape->map_shares = NULL;
        pick(offsets_mm, from->offsets_mm, sizeof(lk_vec3), numbers, count);
        if (!from->map_shares) continue;
        LK_TRY(LK_ALLOCATE(shape->map_shares, out->head.polygons.mesh.vertex_count, err));
        pick(shape->map_shares, from->map_shares, sizeof(float), numbers, count);
    }
done:
    return status;
}

lk_status lk_actor_reduce(lk_actor *out, const lk_actor *whole, size_t budget, lk_error *err) {
    const lk_mesh *mesh = &whole->head.polygons.mesh;
    wedge_mesh kept = {0};
    uint32_t *numbers = NULL;
    lk_polygons polygons;
    lk_template head;
    lk_status status;
    *out = (lk_actor){0};
    LK_TRY(find_wedges(&kept, whole, err));
    if (3 * budget < kept.index_count) LK_TRY(simplify(&kept, whole->head.parts, budget, err));
    if (!kept.index_count)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: the actor has no surface to draw", whole->folder));
    LK_TRY(LK_ALLOCATE(numbers, mesh->vertex_count, err));
    LK_TRY(make_polygons(&polygons, numbers, &kept, mesh, err));
    LK_TRY(lk_template_create(&head, &polygons, err));
    LK_TRY(lk_actor_create(out, &head, err));
    status = copy_rig(out, whole, numbers, err);
done:
    if (status) lk_actor_free(out);
    free(kept.wedges), free(kept.indices), free(numbers);
    return status;
}
