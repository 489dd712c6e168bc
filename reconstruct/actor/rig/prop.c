#include "reconstruct/actor/rig/prop.h"

#include "core/memory.h"

#include <string.h>

static void add_face(lk_polygons *p, size_t *face, const uint32_t *vertices, int count) {
    const uint32_t start = p->face_starts[*face];
    for (int k = 0; k < count; k++)
        p->corners[start + (uint32_t)k] = (lk_face_corner){vertices[k], vertices[k]};
    p->face_starts[++*face] = start + (uint32_t)count;
}

static void turn_outward(lk_polygons *p) {
    const lk_vec3 *points = p->mesh.positions_mm;
    float volume = 0;
    for (const lk_triangle *t = p->mesh.triangles; t < p->mesh.triangles + p->mesh.triangle_count; t++)
        volume += lk_determinant((lk_vec3[]){lk_sub(points[t->corner[0]], points[0]),
                                             lk_sub(points[t->corner[1]], points[0]),
                                             lk_sub(points[t->corner[2]], points[0])});
    if (volume >= 0) return;
    for (size_t f = 0; f < p->face_count; f++) {
        lk_face_corner *second = &p->corners[p->face_starts[f] + 1],
                       *last = &p->corners[p->face_starts[f + 1] - 1];
        const lk_face_corner kept = *second;
        *second = *last, *last = kept;
    }
    lk_polygons_split(p);
}

lk_status lk_tube_append(lk_polygons *polygons, const lk_tube *tube, int part, lk_error *err) {
    const uint32_t columns = (uint32_t)tube->columns, count = (uint32_t)lk_tube_point_count(tube);
    const uint32_t last_ring = columns * (uint32_t)(tube->rings - 1),
                   fans = columns * (tube->closed[0] + tube->closed[1]);
    lk_polygons made;
    lk_status status =
        lk_polygons_create(&made, count, count, last_ring + fans, 4 * last_ring + 3 * fans, err);
    if (status) return status;
    for (uint32_t v = 0; v < count; v++) {
        const lk_vec3 p = made.mesh.positions_mm[v] = tube->points_mm[v];
        made.uvs[v] = tube->uvs ? tube->uvs[v] : lk_prop_plain_uv(p);
    }
    size_t face = 0;
    for (uint32_t c = 0; c < columns; c++) {
        const uint32_t next = (c + 1) % columns;
        for (uint32_t ring = 0; ring < last_ring; ring += columns)
            add_face(&made, &face,
                     (uint32_t[]){ring + c, ring + next, ring + columns + next, ring + columns + c}, 4);
        if (tube->closed[0]) add_face(&made, &face, (uint32_t[]){last_ring + columns, next, c}, 3);
        if (tube->closed[1])
            add_face(&made, &face, (uint32_t[]){count - 1, last_ring + c, last_ring + next}, 3);
    }
    lk_polygons_split(&made);
    if (tube->closed[0] && tube->closed[1]) turn_outward(&made);
    status = lk_polygons_append(polygons, &made, part, err);
    lk_polygons_free(&made);
    return status;
}

lk_status lk_prop_attach(lk_anatomy *anatomy, const lk_mandible *jaw, const lk_prop *prop, lk_error *err) {
    lk_actor *actor = anatomy->actor;
    const size_t first = lk_anatomy_count(anatomy), count = prop->polygons->mesh.vertex_count;
    lk_template added = {
        .polygons = *prop->polygons, .part_count = prop->part_count, .parts = (lk_head_part *)prop->parts};
    lk_rider *riders = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(added.regions, count, err));
    LK_TRY(LK_ALLOCATE(riders, first + count, err));
    memset(added.regions, (int)prop->region, count);
    LK_TRY(lk_actor_add_prop(actor, &added, err));
    lk_vec3 *positions_mm = actor->head.polygons.mesh.positions_mm;
    memcpy(riders, anatomy->riders, first * sizeof *riders);
    for (size_t v = first; v < first + count; v++) {
        const lk_rider rider = riders[v] = prop->riders ? prop->riders[v - first] : prop->rider;
        positions_mm[v] = lk_place_point(&anatomy->stage_from_face, positions_mm[v]);
        if (prop->region == LK_REGION_LEFT_EYE || prop->region == LK_REGION_RIGHT_EYE) continue;
        for (int e = 0; e < actor->expression_count; e++) {
            lk_vec3 *offsets_mm = actor->shapes[e].offsets_mm;
            offsets_mm[v] = lk_add_scaled(lk_scale(offsets_mm[rider.vertex], rider.grip),
                                          lk_mandible_offset(anatomy, jaw, jaw->motions[e], v),
                                          (1 - rider.grip) * rider.jaw);
        }
    }
    free(anatomy->riders);
    anatomy->riders = riders, riders = NULL;
done:
    free(added.regions), free(riders);
    return status;
}
