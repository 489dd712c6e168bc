// After Mikkelsen, "Simulation of Wrinkled Surfaces Revisited" (2008). The corners at a vertex form groups,
// joined through shared edges where the UVs agree and are mirrored alike. A group's tangent is the mean of
// its triangles' directions of u, laid into the normal's plane and weighted by their angles there.
#include "core/geometry/tangents.h"

#include "core/memory.h"

#include <stdbool.h>

typedef struct {
    lk_vec3 along_u; // zero if the triangle has no area in UV or in space
    float sign;      // 0 until such a triangle joins a group
} triangle_slope;

typedef struct {
    const lk_polygons *polygons;
    const lk_vec3 *positions_mm;
    const lk_tangent_space *space;
    triangle_slope *slopes;
} mikk;

static triangle_slope slope_of(const mikk *m, size_t t) {
    const uint32_t *corner = m->polygons->mesh.triangles[t].corner;
    const lk_vec2 a = lk_polygons_uv(m->polygons, t, 0), b = lk_polygons_uv(m->polygons, t, 1),
                  c = lk_polygons_uv(m->polygons, t, 2);
    const lk_vec3 ab = lk_sub(m->positions_mm[corner[1]], m->positions_mm[corner[0]]);
    const lk_vec3 ac = lk_sub(m->positions_mm[corner[2]], m->positions_mm[corner[0]]);
    const float area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x), sign = area > 0 ? 1 : -1;
    const lk_vec3 along_u = lk_sub(lk_scale(ab, c.y - a.y), lk_scale(ac, b.y - a.y));
    if (!(fabsf(area) > FLT_MIN && lk_length(lk_cross(ab, ac)) > 0)) return (triangle_slope){0};
    return (triangle_slope){lk_scale(lk_unit(along_u), sign), sign};
}

// A corner is a place in `tangents`.
static uint32_t turned(uint32_t corner, uint32_t steps) { return corner - corner % 3 + (corner + steps) % 3; }

static uint32_t vertex_of(const mikk *m, uint32_t corner) {
    return m->polygons->mesh.triangles[corner / 3].corner[corner % 3];
}

static bool welded(const mikk *m, uint32_t a, uint32_t b) {
    if (vertex_of(m, a) != vertex_of(m, b)) return false;
    const lk_vec2 p = lk_polygons_uv(m->polygons, a / 3, (int)(a % 3)),
                  q = lk_polygons_uv(m->polygons, b / 3, (int)(b % 3));
    return p.x == q.x && p.y == q.y;
}

static bool share_edge(const mikk *m, uint32_t a, uint32_t b) {
    return (welded(m, turned(a, 1), turned(b, 2)) || welded(m, turned(a, 2), turned(b, 1))) &&
           welded(m, a, b);
}

static lk_vec3 laid_flat(lk_vec3 direction, lk_vec3 normal) {
    return lk_unit(lk_add_scaled(direction, normal, -lk_dot(direction, normal)));
}

static lk_vec3 weighted_tangent(const mikk *m, uint32_t corner, lk_vec3 normal) {
    const lk_vec3 *p = m->positions_mm, at = p[vertex_of(m, corner)];
    const lk_vec3 next = laid_flat(lk_sub(p[vertex_of(m, turned(corner, 1))], at), normal);
    const lk_vec3 last = laid_flat(lk_sub(p[vertex_of(m, turned(corner, 2))], at), normal);
    return lk_scale(laid_flat(m->slopes[corner / 3].along_u, normal),
                    acosf(lk_clamp(lk_dot(next, last), -1, 1)));
}

static void swap_corners(uint32_t *a, uint32_t *b) {
    const uint32_t kept = *a;
    *a = *b, *b = kept;
}

// Moves the group of corners[0] to the front of a vertex's `corners`, sets its tangents, and gives its size.
static size_t take_group(const mikk *m, uint32_t *corners, size_t count) {
    const lk_vec3 normal = m->space->normals[vertex_of(m, corners[0])];
    const float sign = m->slopes[corners[0] / 3].sign;
    lk_vec3 sum = {0};
    size_t members = 1;
    for (size_t i = 0; i < members; i++) {
        sum = lk_add(sum, weighted_tangent(m, corners[i], normal));
        for (size_t k = members; k < count; k++) {
            triangle_slope *slope = &m->slopes[corners[k] / 3];
            if (slope->sign == -sign || !share_edge(m, corners[i], corners[k])) continue;
            slope->sign = sign;
            swap_corners(&corners[members++], &corners[k]);
        }
    }
    lk_vec3 direction = lk_unit(sum), unused;
    if (!(lk_length(direction) > 0.5f)) lk_tangents(&direction, &unused, normal);
    if (!(lk_length(direction) > 0.5f)) direction = (lk_vec3){1, 0, 0};
    for (size_t i = 0; i < members; i++)
        m->space->tangents[corners[i]] = (lk_tangent){direction, sign ? sign : 1};
    return members;
}

static void group_corners(const mikk *m, uint32_t *corners, size_t count) {
    while (count) {
        // A triangle without area starts a group only if no other will take it.
        for (size_t k = 1; k < count && !(lk_length(m->slopes[corners[0] / 3].along_u) > 0); k++)
            swap_corners(&corners[0], &corners[k]);
        const size_t taken = take_group(m, corners, count);
        corners += taken, count -= taken;
    }
}

lk_status lk_tangent_space_create(lk_tangent_space *out, const lk_polygons *polygons,
                                  const lk_vec3 *positions_mm, lk_error *err) {
    lk_mesh mesh = polygons->mesh;
    mesh.positions_mm = (lk_vec3 *)positions_mm;
    const size_t corner_count = 3 * mesh.triangle_count;
    mikk m = {polygons, positions_mm, out, NULL};
    uint32_t *starts = NULL, *corners = NULL;
    lk_status status;
    *out = (lk_tangent_space){0};
    LK_TRY(LK_ALLOCATE(out->normals, mesh.vertex_count, err));
    LK_TRY(LK_ALLOCATE(out->tangents, corner_count, err));
    LK_TRY(LK_ALLOCATE(m.slopes, mesh.triangle_count, err));
    LK_TRY(LK_ALLOCATE(starts, mesh.vertex_count + 2, err));
    LK_TRY(LK_ALLOCATE(corners, corner_count, err));
    lk_mesh_normals(out->normals, &mesh);
    for (size_t t = 0; t < mesh.triangle_count; t++) m.slopes[t] = slope_of(&m, t);
    for (uint32_t c = 0; c < corner_count; c++) starts[vertex_of(&m, c) + 2]++;
    for (size_t v = 2; v < mesh.vertex_count + 2; v++) starts[v] += starts[v - 1];
    for (uint32_t c = 0; c < corner_count; c++) corners[starts[vertex_of(&m, c) + 1]++] = c;
    for (size_t v = 0; v < mesh.vertex_count; v++)
        group_corners(&m, corners + starts[v], starts[v + 1] - starts[v]);
done:
    free(m.slopes);
    free(starts);
    free(corners);
    if (status) lk_tangent_space_free(out);
    return status;
}

void lk_tangent_space_free(lk_tangent_space *space) {
    free(space->normals);
    free(space->tangents);
    *space = (lk_tangent_space){0};
}
