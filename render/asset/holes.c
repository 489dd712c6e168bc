// A rim is a staircase of pixels. It is sewn to a smooth ring of fewer vertices, and the ring is spanned by
// the triangles of least area (Barequet and Sharir's dynamic programme).
#include "render/asset/holes.h"

#include "core/geometry/links.h"
#include "core/memory.h"

#include <stdbool.h>

enum { MOST_RING = 128, LEAST_RUN = 3 };

#define RING_STEP_MM 0.7f

// Where area cannot choose, as in a flat hole, short edges do.
#define EDGE_COST 0.05f

// An edge of one triangle only, run the other way, as a triangle in the hole would run it.
typedef struct {
    uint32_t from, to;
    lk_vec3 facing; // that triangle's normal
    bool used;
} edge;

typedef struct {
    lk_mesh *mesh;
    edge *edges;
    size_t edge_count;
    size_t *trail;   // of edges, while a rim is followed
    uint32_t *marks; // for each vertex: first whether it is on a rim, then 1 more than its place in the trail
    float (*costs)[MOST_RING];
    uint8_t (*apexes)[MOST_RING];
} closing;

// Counts the edges between marked vertices, and lists them once there is room.
static void visit_marked_edges(closing *c) {
    const lk_vec3 *p = c->mesh->positions_mm;
    c->edge_count = 0;
    for (size_t t = 0; t < c->mesh->triangle_count; t++) {
        const uint32_t *corner = c->mesh->triangles[t].corner;
        if (!(c->marks[corner[0]] | c->marks[corner[1]])) continue;
        for (int k = 0; k < 3; k++) {
            const uint32_t from = corner[(k + 1) % 3], to = corner[k];
            if (!c->marks[from] || !c->marks[to]) continue;
            const lk_vec3 area =
                lk_cross(lk_sub(p[corner[1]], p[corner[0]]), lk_sub(p[corner[2]], p[corner[0]]));
            if (c->edges) c->edges[c->edge_count] = (edge){from, to, lk_unit(area), false};
            c->edge_count++;
        }
    }
}

static uint64_t key_of(const edge *e) { return (uint64_t)e->from << 32 | e->to; }
static int compare_edges(const void *a, const void *b) {
    return (key_of(a) > key_of(b)) - (key_of(a) < key_of(b));
}

// The first edge from `from` that is not used, or the count of edges.
static size_t next_edge(const closing *c, uint32_t from) {
    size_t low = 0;
    for (size_t high = c->edge_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (c->edges[middle].from < from)
            low = middle + 1;
        else
            high = middle;
    }
    while (low < c->edge_count && c->edges[low].from == from && c->edges[low].used) low++;
    return low < c->edge_count && c->edges[low].from == from ? low : c->edge_count;
}

static void add_triangle(lk_mesh *mesh, uint32_t a, uint32_t b, uint32_t c) {
    mesh->triangles[mesh->triangle_count++] = (lk_triangle){{a, b, c}};
}

static float triangle_cost(lk_vec3 a, lk_vec3 b, lk_vec3 c) {
    const lk_vec3 u = lk_sub(b, a), v = lk_sub(c, a), w = lk_sub(c, b);
    return lk_length(lk_cross(u, v)) + EDGE_COST * (lk_dot(u, u) + lk_dot(v, v) + lk_dot(w, w));
}

static void span_ring(const closing *c, const uint32_t *ring, int count) {
    const lk_vec3 *p = c->mesh->positions_mm;
    for (int gap = 1; gap < count; gap++)
        for (int i = 0, j = gap; j < count; i++, j++) {
            c->costs[i][j] = 0;
            for (int k = i + 1; k < j; k++) {
                const float cost =
                    c->costs[i][k] + c->costs[k][j] + triangle_cost(p[ring[i]], p[ring[k]], p[ring[j]]);
                if (k == i + 1 || cost < c->costs[i][j]) c->costs[i][j] = cost, c->apexes[i][j] = (uint8_t)k;
            }
        }
    int chords[MOST_RING][2] = {{0, count - 1}};
    for (int waiting = 1; waiting--;) {
        const int i = chords[waiting][0], j = chords[waiting][1], k = c->apexes[i][j];
        add_triangle(c->mesh, ring[i], ring[k], ring[j]);
        if (k - i > 1) chords[waiting][0] = i, chords[waiting++][1] = k;
        if (j - k > 1) chords[waiting][0] = k, chords[waiting++][1] = j;
    }
}

// Adds a vertex for each run of the rim, a little inside it, and the triangles between the two.
static void sew_ring(uint32_t *ring, int count, const closing *c, const size_t *rim, size_t length) {
    lk_mesh *mesh = c->mesh;
    const uint32_t first = (uint32_t)mesh->vertex_count;
    for (int r = 0; r < count; r++) {
        const size_t start = length * (size_t)r / (size_t)count,
                     end = length * (size_t)(r + 1) / (size_t)count;
        lk_vec3 sum = {0}, inward = {0};
        ring[r] = (uint32_t)mesh->vertex_count++;
        for (size_t i = start; i < end; i++) {
            const edge *e = &c->edges[rim[i]];
            const lk_vec3 from = mesh->positions_mm[e->from], to = mesh->positions_mm[e->to];
            sum = lk_add(sum, lk_lerp(from, to, 0.5f)),
            inward = lk_add(inward, lk_cross(e->facing, lk_sub(to, from)));
            add_triangle(mesh, e->from, e->to, ring[r]);
        }
        mesh->positions_mm[ring[r]] = lk_add_scaled(lk_scale(sum, 1 / (float)(end - start)), inward, 0.3f);
        add_triangle(mesh, c->edges[rim[end - 1]].to, first + (uint32_t)((r + 1) % count), ring[r]);
    }
}

static void close_rim(const closing *c, const size_t *rim, size_t length) {
    const lk_vec3 *p = c->mesh->positions_mm, origin = p[c->edges[rim[0]].from];
    lk_vec3 area = {0}, facing = {0};
    float rim_mm = 0;
    for (size_t i = 0; i < length; i++) {
        const edge *e = &c->edges[rim[i]];
        const float step_mm = lk_length(lk_sub(p[e->to], p[e->from]));
        area = lk_add(area, lk_cross(lk_sub(p[e->from], origin), lk_sub(p[e->to], origin)));
        facing = lk_add_scaled(facing, e->facing, step_mm), rim_mm += step_mm;
    }
    // A membrane over a piece's outline would face the other way.
    if (length < 3 || rim_mm > LK_LONGEST_RIM_MM || !(lk_dot(area, facing) > 0)) return;
    uint32_t ring[MOST_RING];
    int count = (int)lk_min(lk_min(rim_mm / RING_STEP_MM + 3, (float)length / LEAST_RUN), MOST_RING);
    if (count > LEAST_RUN) {
        sew_ring(ring, count, c, rim, length);
    } else if (length <= MOST_RING) {
        for (count = 0; count < (int)length; count++) ring[count] = c->edges[rim[count]].from;
    } else {
        return; // hundreds of edges within a millimetre: too small to see
    }
    span_ring(c, ring, count);
}

// Two rims may touch at a vertex, so a rim is cut from the trail whenever that meets itself.
static void follow_rims(const closing *c, size_t at) {
    size_t length = 0;
    while (at < c->edge_count) {
        edge *e = &c->edges[at];
        e->used = true;
        c->trail[length++] = at, c->marks[e->from] = (uint32_t)length;
        const size_t met = c->marks[e->to];
        if (met) close_rim(c, c->trail + met - 1, length - met + 1);
        while (met && length >= met) c->marks[c->edges[c->trail[--length]].from] = 0;
        at = next_edge(c, e->to);
    }
    while (length) c->marks[c->edges[c->trail[--length]].from] = 0;
}

// A rim of n edges gains at most n / 3 vertices and 2 n triangles.
static lk_status make_room(lk_mesh *mesh, size_t edge_count, lk_error *err) {
    lk_vec3 *positions =
        reallocarray(mesh->positions_mm, mesh->vertex_count + edge_count + 1, sizeof *positions);
    if (positions) mesh->positions_mm = positions;
    lk_triangle *triangles =
        reallocarray(mesh->triangles, mesh->triangle_count + 2 * edge_count + 1, sizeof *triangles);
    if (triangles) mesh->triangles = triangles;
    return positions && triangles ? LK_OK
                                  : lk_fail(err, LK_NO_MEMORY, "out of memory while closing a scan's holes");
}

lk_status lk_mesh_close_holes(lk_mesh *mesh, lk_error *err) {
    closing c = {.mesh = mesh};
    lk_status status;
    LK_TRY(LK_ALLOCATE(c.marks, mesh->vertex_count, err));
    lk_mesh_mark_rims(c.marks, mesh);
    visit_marked_edges(&c);
    LK_TRY(LK_ALLOCATE(c.edges, c.edge_count, err));
    LK_TRY(LK_ALLOCATE(c.trail, c.edge_count, err));
    LK_TRY(LK_ALLOCATE(c.costs, MOST_RING, err));
    LK_TRY(LK_ALLOCATE(c.apexes, MOST_RING, err));
    LK_TRY(make_room(mesh, c.edge_count, err));
    visit_marked_edges(&c);
    qsort(c.edges, c.edge_count, sizeof *c.edges, compare_edges);
    for (edge *e = c.edges; e < c.edges + c.edge_count; e++) {
        e->used = bsearch(&(edge){.from = e->to, .to = e->from}, c.edges, c.edge_count, sizeof *e,
                          compare_edges) != NULL;
        c.marks[e->from] = c.marks[e->to] = 0;
    }
    for (size_t i = 0; i < c.edge_count; i++)
        if (!c.edges[i].used) follow_rims(&c, i);
    mesh->positions_mm[mesh->vertex_count] = (lk_vec3){0};
done:
    free(c.marks);
    free(c.edges);
    free(c.trail);
    free(c.costs);
    free(c.apexes);
    return status;
}
