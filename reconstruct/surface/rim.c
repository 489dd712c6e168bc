#include "reconstruct/surface/rim.h"

#include "core/geometry/links.h"
#include "core/memory.h"

// Edges closer than this would make a needle of a triangle.
static const float least_angle_rad = 0.1f;

// An edge of a triangle with both ends on the rim, in the triangle's direction.
typedef struct {
    int from, to;
} edge;

static int compare_edges(const void *a, const void *b) {
    const edge *p = a, *q = b;
    return p->from != q->from ? p->from - q->from : p->to - q->to;
}

// Leaves in `marks` one more than each vertex's place on the rim, or 0, and gives their count.
static int mark_rim(uint32_t *marks, const lk_mesh *mesh) {
    lk_mesh_mark_rims(marks, mesh);
    uint32_t count = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (marks[v]) marks[v] = ++count;
    return (int)count;
}

// Sums each point's normal and spacing, and lists up to `room` edges. Gives their count.
static size_t walk_triangles(edge *edges, size_t room, int *corners, const lk_rim *rim, const uint32_t *marks,
                             const lk_mesh *mesh) {
    size_t count = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        for (int k = 0; k < 3; k++) {
            const uint32_t *corner = mesh->triangles[t].corner;
            if (!marks[corner[k]]) continue;
            const uint32_t vertex = corner[k], next = corner[(k + 1) % 3], last = corner[(k + 2) % 3];
            const int index = (int)marks[vertex] - 1;
            lk_rim_point *point = &rim->points[index];
            point->vertex = vertex, point->at_mm = mesh->positions_mm[vertex];
            const lk_vec3 out = lk_sub(mesh->positions_mm[next], point->at_mm),
                          back = lk_sub(mesh->positions_mm[last], point->at_mm);
            point->normal = lk_add(point->normal, lk_cross(out, back));
            point->spacing_mm += lk_length(out) + lk_length(back), corners[index] += 2;
            if (marks[next] && count < room) edges[count++] = (edge){index, (int)marks[next] - 1};
        }
    return count;
}

static float angle_toward(const lk_rim *rim, int from, int to) {
    const lk_vec3 offset = lk_sub(rim->points[to].at_mm, rim->points[from].at_mm);
    lk_vec3 u, v;
    lk_tangents(&u, &v, rim->points[from].normal);
    return atan2f(lk_dot(offset, v), lk_dot(offset, u));
}

static void add_spoke(const lk_rim *rim, int from, lk_spoke spoke) {
    lk_rim_point *point = &rim->points[from];
    if (point->spoke_count == LK_RIM_MOST_SPOKES) return;
    spoke.angle_rad = angle_toward(rim, from, spoke.to);
    int at = point->spoke_count++;
    for (; at > 0 && point->spokes[at - 1].angle_rad > spoke.angle_rad; at--)
        point->spokes[at] = point->spokes[at - 1];
    point->spokes[at] = spoke;
}

lk_status lk_rim_find(lk_rim *out, const lk_mesh *mesh, lk_error *err) {
    uint32_t *marks = NULL;
    int *corners = NULL;
    edge *edges = NULL;
    lk_status status;
    *out = (lk_rim){0};
    LK_TRY(LK_ALLOCATE(marks, mesh->vertex_count, err));
    out->count = mark_rim(marks, mesh);
    const size_t room = 6 * (size_t)out->count; // a flat graph has under three edges to a point
    LK_TRY(LK_ALLOCATE(out->points, out->count, err));
    LK_TRY(LK_ALLOCATE(corners, out->count, err));
    LK_TRY(LK_ALLOCATE(edges, room, err));
    const size_t count = walk_triangles(edges, room, corners, out, marks, mesh);
    for (int i = 0; i < out->count; i++) {
        out->points[i].normal = lk_unit(out->points[i].normal);
        out->points[i].spacing_mm /= (float)corners[i];
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    for (const edge *e = edges; e < edges + count; e++) {
        if (bsearch(&(edge){e->to, e->from}, edges, count, sizeof *edges, compare_edges)) {
            if (!lk_rim_are_joined(out, e->from, e->to)) lk_rim_add_chord(out, e->from, e->to);
            continue;
        }
        add_spoke(out, e->from, (lk_spoke){e->to, .solid = true});
        add_spoke(out, e->to, (lk_spoke){e->from, .solid = false});
    }
done:
    free(marks);
    free(corners);
    free(edges);
    return status;
}

bool lk_rim_is_open(const lk_rim *rim, int from, int to) {
    const lk_rim_point *point = &rim->points[from];
    if (point->spoke_count == LK_RIM_MOST_SPOKES) return false;
    const float angle_rad = angle_toward(rim, from, to);
    float nearest_rad = INFINITY;
    bool solid = true;
    for (const lk_spoke *spoke = point->spokes; spoke < point->spokes + point->spoke_count; spoke++) {
        const float past_rad = angle_rad - spoke->angle_rad + (angle_rad < spoke->angle_rad ? 2 * LK_PI : 0);
        if (past_rad < least_angle_rad || past_rad > 2 * LK_PI - least_angle_rad) return false;
        if (past_rad < nearest_rad) nearest_rad = past_rad, solid = spoke->solid;
    }
    return !solid;
}

void lk_rim_add_edge(const lk_rim *rim, int a, int b) {
    add_spoke(rim, a, (lk_spoke){b, .added = true});
    add_spoke(rim, b, (lk_spoke){a, .added = true});
}

bool lk_rim_are_joined(const lk_rim *rim, int a, int b) {
    const lk_rim_point *point = &rim->points[a];
    for (int i = 0; i < point->chord_count; i++)
        if (point->chords[i] == b) return true;
    return lk_rim_spoke_to(point, b) >= 0 ||
           lk_max_int(point->chord_count, rim->points[b].chord_count) == LK_RIM_MOST_SPOKES;
}

void lk_rim_add_chord(const lk_rim *rim, int a, int b) {
    rim->points[a].chords[rim->points[a].chord_count++] = b;
    rim->points[b].chords[rim->points[b].chord_count++] = a;
}

int lk_rim_spoke_to(const lk_rim_point *point, int to) {
    for (int i = 0; i < point->spoke_count; i++)
        if (point->spokes[i].to == to) return i;
    return -1;
}
