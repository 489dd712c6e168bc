#include "render/live/figure.h"

#include "core/memory.h"

#include <meshoptimizer.h>
#include <string.h>

_Static_assert(sizeof(lk_figure_vertex) == sizeof(lk_model_vertex), "one layout of attributes serves both");
_Static_assert(sizeof(lk_posed_vertex) == LK_POSED_TEXELS * sizeof(float[4]), "whole texels");

#define MOST_EDGE_SHARE 8.0f // of a tangent, in unit edges; more means that they are nearly in line

// Corners that agree in all of this become one vertex.
typedef struct {
    uint32_t vertex, part;
    lk_vec2 at;
    lk_tangent tangent;
} corner_key;

static corner_key key_of(const lk_look *look, const lk_tile_grid *grid, const lk_tangent_space *space,
                         size_t corner) {
    const lk_polygons *polygons = &look->actor.head.polygons;
    const size_t t = look->drawn[corner / 3], k = corner % 3;
    const lk_vec2 uvs[3] = {lk_polygons_uv(polygons, t, 0), lk_polygons_uv(polygons, t, 1),
                            lk_polygons_uv(polygons, t, 2)};
    const lk_vec2 middle = {(uvs[0].x + uvs[1].x + uvs[2].x) / 3, (uvs[0].y + uvs[1].y + uvs[2].y) / 3};
    corner_key key = {polygons->mesh.triangles[t].corner[k],
                      .part = polygons->face_parts[polygons->triangle_faces[t]]};
    if (look->actor.head.parts[key.part].baked)
        key.at = lk_tile_grid_place(grid, &look->actor, uvs[k], middle),
        key.tangent = space->tangents[3 * t + k];
    else if (lk_part_picture(&look->actor, (int)key.part) >= 0)
        key.at = (lk_vec2){uvs[k].x, -uvs[k].y};
    return key;
}

static int32_t steps(float value) { return (int32_t)lrintf(lk_clamp(value, -4096, 4096) * LK_FIGURE_ONE); }
static int32_t coarse_steps(float value) { return (int32_t)lrintf(value * LK_FIGURE_COARSE_ONE); }

static void describe_vertex(lk_figure_vertex *out, const lk_actor *actor, const corner_key *key) {
    const lk_head_part *part = &actor->head.parts[key->part];
    out->vertex = (int32_t)key->vertex, out->u = steps(key->at.x), out->v = steps(key->at.y);
    out->kind = !part->baked            ? LK_KIND_PICTURE + lk_part_picture(actor, (int)key->part)
                : key->tangent.sign < 0 ? LK_KIND_MIRRORED_SKIN
                                        : LK_KIND_SKIN;
    const float paint[4] = {part->color.x, part->color.y, part->color.z, part->roughness};
    for (int k = 0; k < 4 && !part->baked; k++) out->paint[k] = coarse_steps(paint[k]);
}

// The tangent is kept as a sum of two edges, so that it follows the skin in any pose. Of a vertex's
// triangles, the one with the squarest corner gives them.
static void follow_edges(lk_figure_vertex *out, float *squareness, const lk_vec3 *positions_mm,
                         const uint32_t around[3], lk_vec3 normal, lk_vec3 tangent) {
    const lk_vec3 a = lk_unit(lk_sub(positions_mm[around[1]], positions_mm[around[0]]));
    const lk_vec3 b = lk_unit(lk_sub(positions_mm[around[2]], positions_mm[around[0]]));
    const float area = lk_dot(lk_cross(a, b), normal);
    if (fabsf(area) < *squareness) return;
    *squareness = fabsf(area);
    const float scale = copysignf(1 / lk_max(fabsf(area), 1 / MOST_EDGE_SHARE), area);
    for (int k = 0; k < 2; k++) out->neighbours[k] = (int32_t)around[k + 1] - (int32_t)around[0];
    out->edge_shares[0] = coarse_steps(scale * lk_dot(lk_cross(tangent, b), normal));
    out->edge_shares[1] = coarse_steps(scale * lk_dot(lk_cross(a, tangent), normal));
}

// The root of the skin's area over that of its texels.
static float texel_mm(const lk_model *model, const lk_actor *actor, const corner_key *keys) {
    const lk_vec3 *p = actor->head.polygons.mesh.positions_mm;
    double area_mm2 = 0, area = 0;
    for (const corner_key *k = keys; k < keys + 3 * model->triangle_count; k += 3) {
        if (!actor->head.parts[k->part].baked) continue;
        area_mm2 +=
            lk_length(lk_cross(lk_sub(p[k[1].vertex], p[k->vertex]), lk_sub(p[k[2].vertex], p[k->vertex])));
        area += fabsf((k[1].at.x - k->at.x) * (k[2].at.y - k->at.y) -
                      (k[1].at.y - k->at.y) * (k[2].at.x - k->at.x));
    }
    return area > 0 ? (float)sqrt(area_mm2 / (area * model->maps.fine.width * model->maps.fine.height)) : 1;
}

static lk_status weld(lk_model *model, const lk_look *look, const lk_tile_grid *grid, lk_error *err) {
    const lk_polygons *polygons = &look->actor.head.polygons;
    const size_t count = 3 * look->drawn_count;
    lk_tangent_space space = {0};
    corner_key *keys = NULL;
    float *squareness = NULL;
    lk_status status;
    model->triangle_count = look->drawn_count;
    LK_TRY(lk_tangent_space_create(&space, polygons, polygons->mesh.positions_mm, err));
    LK_TRY(LK_ALLOCATE(keys, count, err));
    LK_TRY(LK_ALLOCATE(model->triangles, model->triangle_count, err));
    for (size_t c = 0; c < count; c++) keys[c] = key_of(look, grid, &space, c);
    model->vertex_count =
        meshopt_generateVertexRemap((unsigned *)model->triangles, NULL, count, keys, count, sizeof *keys);
    LK_TRY(LK_ALLOCATE(model->figure, model->vertex_count, err));
    LK_TRY(LK_ALLOCATE(squareness, model->vertex_count, err));
    for (size_t c = 0; c < count; c++) {
        const corner_key *key = &keys[c], *first = &keys[c - c % 3];
        const uint32_t index = model->triangles[c / 3].corner[c % 3];
        const uint32_t around[3] = {key->vertex, first[(c + 1) % 3].vertex, first[(c + 2) % 3].vertex};
        describe_vertex(&model->figure[index], &look->actor, key);
        if (look->actor.head.parts[key->part].baked)
            follow_edges(&model->figure[index], &squareness[index], polygons->mesh.positions_mm, around,
                         space.normals[key->vertex], key->tangent.direction);
    }
    model->texel_mm = texel_mm(model, &look->actor, keys);
done:
    lk_tangent_space_free(&space);
    free(keys), free(squareness);
    return status;
}

lk_status lk_figure_make(lk_model *out, const lk_look *look, const lk_tile_grid *grid, const lk_job *job,
                         lk_error *err) {
    *out = (lk_model){.is_actor = true};
    lk_model_enclose(&out->middle_mm, &out->radius_mm, &look->actor.head.polygons.mesh);
    out->lift_mm = lk_shadow_bias_mm(out->radius_mm);
    lk_status status = lk_actor_maps_make(&out->maps, look, grid, job, err);
    if (!status) status = weld(out, look, grid, err);
    if (status) lk_model_free(out);
    return status;
}

static void choose_shown(lk_stance *stance, const lk_actor *actor, const float *weights) {
    float strengths[LK_MAX_EXPRESSIONS] = {0};
    for (int s = 0; s < actor->shape_count; s++)
        if (actor->shapes[s].expression >= 0) strengths[actor->shapes[s].expression] += fabsf(weights[s]);
    while (stance->shown_count < LK_SHOWN_EXPRESSIONS) {
        int best = 0;
        for (int e = 1; e < actor->expression_count; e++)
            if (strengths[e] > strengths[best]) best = e;
        if (strengths[best] == 0) return;
        stance->shown[stance->shown_count++] = best, strengths[best] = 0;
    }
}

lk_status lk_stance_create(lk_stance *out, const lk_actor *actor, const lk_actor_pose *pose, lk_error *err) {
    lk_mesh mesh = actor->head.polygons.mesh;
    const size_t count = mesh.vertex_count;
    float weights[LK_MAX_BLENDSHAPES], *shares = NULL;
    lk_status status;
    *out = (lk_stance){.rows = (int)(count / LK_POSED_ROW) + 1};
    LK_TRY(LK_ALLOCATE(mesh.positions_mm, 2 * count, err));
    LK_TRY(LK_ALLOCATE(shares, count, err));
    LK_TRY(LK_ALLOCATE(out->vertices, out->rows * LK_POSED_ROW, err));
    lk_vec3 *positions_mm = mesh.positions_mm, *normals = positions_mm + count;
    lk_actor_deform(positions_mm, actor, pose);
    for (size_t v = 0; v < count; v++) positions_mm[v] = lk_place_point(&pose->placement, positions_mm[v]);
    lk_mesh_normals(normals, &mesh);
    lk_model_enclose(&out->middle_mm, &out->radius_mm, &mesh);
    for (size_t v = 0; v < count; v++)
        out->vertices[v].position_mm = positions_mm[v], out->vertices[v].normal = normals[v];
    lk_actor_weights(weights, actor, pose);
    choose_shown(out, actor, weights);
    for (int i = 0; i < out->shown_count; i++) {
        (void)lk_actor_map_shares(shares, actor, weights, out->shown[i]);
        for (size_t v = 0; v < count; v++) out->vertices[v].shares[i] = shares[v];
    }
done:
    free(mesh.positions_mm), free(shares);
    return status;
}
