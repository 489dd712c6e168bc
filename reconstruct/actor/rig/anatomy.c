#include "reconstruct/actor/rig/anatomy.h"

#include "core/formats/json_text.h"
#include "core/geometry/nearest.h"
#include "core/memory.h"

#include <stdio.h>

#define AVERAGE_EYE_SPAN_MM 90.0f // between the outer corners
#define FARTHEST_MM 140.0f        // from a lid or a lip, at which distance still matters

// Of each opening: a landmark on its upper edge, the one below that, and the corner beside them.
static const int opening_marks[LK_GAP_COUNT][3] = {{44, 46, 45}, {37, 41, 36}, {62, 66, 64}};

lk_vec3 lk_anatomy_point(const lk_anatomy *anatomy, const lk_vec3 *offsets_mm, size_t vertex) {
    const lk_vec3 rest = anatomy->actor->head.polygons.mesh.positions_mm[vertex];
    return lk_unplace_point(&anatomy->stage_from_face, offsets_mm ? lk_add(rest, offsets_mm[vertex]) : rest);
}

lk_vec3 lk_anatomy_mark(const lk_anatomy *anatomy, int landmark) {
    return lk_anatomy_point(anatomy, NULL, anatomy->actor->head.landmarks[landmark]);
}

static void find_frame(lk_anatomy *a) {
    static const int pairs[][2] = {{45, 36}, {42, 39}, {54, 48}, {35, 31}, {26, 17}, {14, 2}};
    a->stage_from_face = lk_unmoved;
    lk_vec3 left = {0}, origin = {0};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        const lk_vec3 one = lk_anatomy_mark(a, pairs[i][0]), other = lk_anatomy_mark(a, pairs[i][1]);
        left = lk_add(left, lk_sub(one, other));
        if (i < 2) origin = lk_add_scaled(origin, lk_add(one, other), 0.25f);
    }
    left = lk_unit(left);
    // Profiles lean by several degrees, so the stage's vertical is the better guide where the head is
    // upright.
    lk_vec3 up = lk_unit(lk_sub(lk_anatomy_mark(a, LK_MARK_NOSE_BRIDGE), lk_anatomy_mark(a, LK_MARK_CHIN)));
    if (up.y > 0.95f) up = (lk_vec3){0, 1, 0};
    const lk_vec3 ahead = lk_unit(lk_cross(left, up));
    a->size = lk_length(lk_sub(lk_anatomy_mark(a, LK_MARK_LEFT_EYE_OUTER),
                               lk_anatomy_mark(a, LK_MARK_RIGHT_EYE_OUTER))) /
              AVERAGE_EYE_SPAN_MM;
    a->stage_from_face.rotation = lk_rotation_from_axes(left, lk_cross(ahead, left), ahead);
    a->stage_from_face.translation_mm = origin;
}

// Across a slit, the way over the mesh goes round by the corner.
static lk_status find_openings(lk_anatomy *a, const float *lengths_mm, lk_error *err) {
    const lk_template *head = &a->actor->head;
    lk_margins margins;
    float *distances_mm = NULL;
    lk_status status;
    LK_TRY(lk_margins_find(&margins, head, &a->links, err));
    LK_TRY(LK_ALLOCATE(distances_mm, a->links.vertex_count, err));
    for (int opening = 0; opening < LK_GAP_COUNT; opening++) {
        const int *marks = opening_marks[opening];
        const lk_margin *found = margins.of[opening];
        float round_mm = 0;
        for (int side = 0; side < 2; side++) {
            a->edges[opening][side] =
                found[side].count ? found[side] : (lk_margin){1, {head->landmarks[marks[side]]}, {0}};
            round_mm += lk_length(lk_sub(lk_mark_mm(head, marks[side]), lk_mark_mm(head, marks[2])));
        }
        for (size_t v = 0; v < a->links.vertex_count; v++)
            distances_mm[v] = v == head->landmarks[marks[0]] ? 0 : INFINITY;
        LK_TRY(lk_distances_spread(distances_mm, &a->links, lengths_mm, 0.7f * round_mm, err));
        a->parted[opening] =
            found[LK_UPPER].count && found[LK_LOWER].count && isinf(distances_mm[head->landmarks[marks[1]]]);
    }
done:
    free(distances_mm);
    return status;
}

static lk_status spread_from_edges(float **out, const lk_anatomy *a, const float *lengths_mm, bool lips,
                                   int side, lk_error *err) {
    const size_t count = a->links.vertex_count;
    if (LK_ALLOCATE(*out, count, err)) return LK_NO_MEMORY;
    for (size_t v = 0; v < count; v++) (*out)[v] = FARTHEST_MM;
    for (int opening = 0; opening < LK_GAP_COUNT; opening++)
        for (int i = 0; (opening == LK_MOUTH) == lips && i < a->edges[opening][side].count; i++)
            (*out)[a->edges[opening][side].vertices[i]] = 0;
    return lk_distances_spread(*out, &a->links, lengths_mm, FARTHEST_MM, err);
}

// Lashes and the like go with the nearest corner of the skin's nearest triangle.
static lk_status seat_attached(const lk_anatomy *a, lk_error *err) {
    const lk_mesh *mesh = &a->actor->head.polygons.mesh;
    const uint8_t *regions = a->actor->head.regions;
    lk_mesh skin = {.vertex_count = mesh->vertex_count, .positions_mm = mesh->positions_mm};
    lk_nearest_scene *scene = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(skin.triangles, mesh->triangle_count, err));
    for (size_t t = 0; t < mesh->triangle_count; t++)
        if (regions[mesh->triangles[t].corner[0]] == LK_REGION_SKIN)
            skin.triangles[skin.triangle_count++] = mesh->triangles[t];
    LK_TRY(lk_nearest_scene_create(&scene, &skin, &lk_one_thread, err));
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        lk_nearest near;
        if (regions[v] != LK_REGION_ATTACHED ||
            !lk_nearest_find(&near, scene, mesh->positions_mm[v], INFINITY))
            continue;
        const int larger = near.shares[1] > near.shares[0];
        a->riders[v].vertex =
            skin.triangles[near.triangle].corner[near.shares[2] > near.shares[larger] ? 2 : larger];
    }
done:
    lk_nearest_scene_free(scene);
    free(skin.triangles);
    return status;
}

static lk_status seat_riders(lk_anatomy *a, lk_error *err) {
    if (LK_ALLOCATE(a->riders, a->links.vertex_count, err)) return LK_NO_MEMORY;
    for (uint32_t v = 0; v < a->links.vertex_count; v++) {
        const lk_region region = a->actor->head.regions[v];
        const bool bone = region == LK_REGION_UPPER_JAW || region == LK_REGION_LOWER_JAW;
        a->riders[v] = (lk_rider){v, bone ? 0 : 1, region == LK_REGION_LOWER_JAW ? 1 : 0};
        if (region == LK_REGION_LEFT_EYE || region == LK_REGION_RIGHT_EYE)
            a->riders[v].vertex =
                a->actor->head.landmarks[opening_marks[region - LK_REGION_LEFT_EYE][LK_UPPER]];
    }
    return lk_anatomy_has(a, LK_REGION_ATTACHED) ? seat_attached(a, err) : LK_OK;
}

lk_status lk_anatomy_create(lk_anatomy *out, lk_actor *actor, lk_error *err) {
    *out = (lk_anatomy){.actor = actor, .notes = json_pack("{s[]}", "warnings")};
    float *lengths_mm = NULL;
    lk_status status;
    if (!out->notes) return lk_fail(err, LK_NO_MEMORY, "out of memory");
    find_frame(out);
    if (!(out->size > 0.3f && out->size < 3))
        return lk_fail(err, LK_BAD_INPUT,
                       "the outer corners of the eyes are %.0f mm apart, expected about %.0f",
                       out->size * AVERAGE_EYE_SPAN_MM, AVERAGE_EYE_SPAN_MM);
    LK_TRY(lk_links_create(&out->links, &actor->head.polygons.mesh, err));
    LK_TRY(lk_edge_lengths(&lengths_mm, &actor->head.polygons, &out->links, err));
    LK_TRY(find_openings(out, lengths_mm, err));
    for (int side = 0; side < 2; side++) {
        LK_TRY(spread_from_edges(&out->from_lid_mm[side], out, lengths_mm, false, side, err));
        LK_TRY(spread_from_edges(&out->from_lip_mm[side], out, lengths_mm, true, side, err));
    }
    LK_TRY(seat_riders(out, err));
done:
    free(lengths_mm);
    return status;
}

void lk_anatomy_free(lk_anatomy *anatomy) {
    json_decref(anatomy->notes);
    lk_links_free(&anatomy->links);
    for (int side = 0; side < 2; side++) free(anatomy->from_lid_mm[side]), free(anatomy->from_lip_mm[side]);
    free(anatomy->riders);
    *anatomy = (lk_anatomy){0};
}

void lk_anatomy_warn(const lk_anatomy *anatomy, const char *format, ...) {
    char line[sizeof(lk_error)];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    (void)json_array_append_new(json_object_get(anatomy->notes, "warnings"), lk_json_from_text(line));
}

bool lk_anatomy_has(const lk_anatomy *anatomy, lk_region region) {
    for (size_t v = 0; v < anatomy->links.vertex_count; v++)
        if (anatomy->actor->head.regions[v] == region) return true;
    return false;
}

lk_vec3 lk_edge_at(const lk_anatomy *anatomy, const lk_margin *edge, const lk_vec3 *offsets_mm, float x_mm) {
    lk_vec3 before = lk_anatomy_point(anatomy, offsets_mm, edge->vertices[0]);
    for (int i = 1; i < edge->count && before.x < x_mm; i++) {
        const lk_vec3 after = lk_anatomy_point(anatomy, offsets_mm, edge->vertices[i]);
        if (after.x >= x_mm) return lk_lerp(before, after, (x_mm - before.x) / (after.x - before.x));
        before = after;
    }
    return before;
}

lk_vec3 lk_opening_middle(const lk_anatomy *anatomy, int opening) {
    const lk_margin *edge = &anatomy->edges[opening][LK_UPPER];
    return lk_lerp(lk_anatomy_point(anatomy, NULL, edge->vertices[0]),
                   lk_anatomy_point(anatomy, NULL, edge->vertices[edge->count - 1]), 0.5f);
}

float lk_opening_gap_mm(const lk_anatomy *anatomy, int opening, const lk_vec3 *offsets_mm) {
    const float x_mm = lk_opening_middle(anatomy, opening).x;
    return lk_edge_at(anatomy, &anatomy->edges[opening][LK_UPPER], offsets_mm, x_mm).y -
           lk_edge_at(anatomy, &anatomy->edges[opening][LK_LOWER], offsets_mm, x_mm).y;
}
