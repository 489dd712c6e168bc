// A greedy triangulation of the gaps: edges are added shortest first wherever they cross no other, and the
// small faces that they enclose become triangles.
#include "reconstruct/surface/stitch.h"

#include "core/memory.h"
#include "core/solve/sets.h"
#include "reconstruct/surface/rim.h"

#include <string.h>

enum { MOST_NEIGHBOURS = 40, LARGEST_FACE = 40, CELL_BITS = 20 };

// An edge may be this many times the two ends' spacings together, and they may face this far apart.
static const float longest_edge = 2.2f, least_cosine = -0.1f;

// As a share of all the vertices.
static const double largest_scrap = 0.001;

typedef struct {
    int count, points[MOST_NEIGHBOURS]; // nearest first
    float distances_mm[MOST_NEIGHBOURS];
    bool on_seam; // one of them is on another piece
} neighbours;

typedef struct {
    uint64_t key;
    int a, b;
} entry;

typedef struct {
    lk_mesh *mesh;
    lk_rim rim;
    int *piece_of;
    neighbours *near;
} seam;

static int compare_entries(const void *a, const void *b) {
    const entry *p = a, *q = b;
    return p->key != q->key ? (p->key > q->key ? 1 : -1) : p->a != q->a ? p->a - q->a : p->b - q->b;
}

// `ends` gets the count of vertices up to the end of each piece.
static lk_status concatenate(lk_mesh *out, size_t *ends, lk_mesh *pieces, int count, lk_error *err) {
    size_t vertices = 0, triangles = 0;
    for (int p = 0; p < count; p++) vertices += pieces[p].vertex_count, triangles += pieces[p].triangle_count;
    if (lk_mesh_create(out, vertices, triangles, err)) return LK_NO_MEMORY;
    out->vertex_count = out->triangle_count = 0;
    for (int p = 0; p < count; p++) {
        const uint32_t first = (uint32_t)out->vertex_count;
        memcpy(out->positions_mm + first, pieces[p].positions_mm, pieces[p].vertex_count * sizeof(lk_vec3));
        for (size_t t = 0; t < pieces[p].triangle_count; t++) {
            const uint32_t *corner = pieces[p].triangles[t].corner;
            out->triangles[out->triangle_count++] =
                (lk_triangle){{first + corner[0], first + corner[1], first + corner[2]}};
        }
        ends[p] = out->vertex_count += pieces[p].vertex_count;
        lk_mesh_free(&pieces[p]);
    }
    return LK_OK;
}

static uint64_t cell_key(lk_vec3 at_mm, float cell_mm, int dx, int dy, int dz) {
    const float middle = 1 << (CELL_BITS - 1), at[3] = {at_mm.x, at_mm.y, at_mm.z};
    const int shift[3] = {dx, dy, dz};
    uint64_t key = 0;
    for (int axis = 0; axis < 3; axis++)
        key = key << CELL_BITS |
              (uint64_t)((int)lk_clamp(at[axis] / cell_mm + middle, 1, 2 * middle - 2) + shift[axis]);
    return key;
}

static int first_from(const entry *cells, int count, uint64_t key) {
    int low = 0;
    while (low < count) {
        const int middle = (low + count) / 2;
        if (cells[middle].key < key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void consider_neighbour(const seam *s, int a, int b, float cell_mm) {
    const lk_rim_point *p = &s->rim.points[a], *q = &s->rim.points[b];
    const float distance_mm = lk_length(lk_sub(p->at_mm, q->at_mm));
    neighbours *near = &s->near[a];
    if (a == b || distance_mm > lk_min(longest_edge * (p->spacing_mm + q->spacing_mm), cell_mm) ||
        lk_dot(p->normal, q->normal) < least_cosine)
        return;
    near->on_seam |= s->piece_of[a] != s->piece_of[b];
    if (near->count == MOST_NEIGHBOURS && distance_mm >= near->distances_mm[MOST_NEIGHBOURS - 1]) return;
    int at = near->count < MOST_NEIGHBOURS ? near->count++ : MOST_NEIGHBOURS - 1;
    for (; at > 0 && near->distances_mm[at - 1] > distance_mm; at--)
        near->points[at] = near->points[at - 1], near->distances_mm[at] = near->distances_mm[at - 1];
    near->points[at] = b, near->distances_mm[at] = distance_mm;
}

// No edge is longer than a cell, which is set by the coarsest piece's mean spacing.
static float cell_size_mm(const seam *s) {
    double coarsest_mm = FLT_MIN;
    for (int from = 0, to = 0; from < s->rim.count; from = to) {
        double sum_mm = 0;
        for (; to < s->rim.count && s->piece_of[to] == s->piece_of[from]; to++)
            sum_mm += s->rim.points[to].spacing_mm;
        coarsest_mm = fmax(coarsest_mm, sum_mm / (to - from));
    }
    return 3 * longest_edge * (float)coarsest_mm;
}

static lk_status find_neighbours(const seam *s, const lk_job *job, lk_error *err) {
    const int count = s->rim.count;
    const float cell_mm = cell_size_mm(s);
    entry *cells;
    if (LK_ALLOCATE(cells, count, err)) return LK_NO_MEMORY;
    for (int i = 0; i < count; i++)
        cells[i] = (entry){cell_key(s->rim.points[i].at_mm, cell_mm, 0, 0, 0), .a = i};
    qsort(cells, (size_t)count, sizeof *cells, compare_entries);
#pragma omp parallel for schedule(dynamic, 256) num_threads(lk_job_threads(job))
    for (int a = 0; a < count; a++)
        for (int column = 0; column < 9; column++) {
            const uint64_t key =
                cell_key(s->rim.points[a].at_mm, cell_mm, column / 3 - 1, column % 3 - 1, -1);
            for (int i = first_from(cells, count, key); i < count && cells[i].key <= key + 2; i++)
                consider_neighbour(s, a, cells[i].a, cell_mm);
        }
    free(cells);
    return LK_OK;
}

static bool on_opposite_sides(lk_vec3 from, lk_vec3 to, lk_vec3 p, lk_vec3 q, lk_vec3 normal) {
    const lk_vec3 across = lk_cross(normal, lk_sub(to, from));
    return lk_dot(across, lk_sub(p, from)) * lk_dot(across, lk_sub(q, from)) < 0;
}

// Whether the edge from `a` to `b`, seen from above, crosses one that leaves a neighbour of `a`.
static bool crosses_an_edge(const seam *s, int a, int b) {
    const lk_rim_point *points = s->rim.points;
    const lk_vec3 from = points[a].at_mm, to = points[b].at_mm,
                  normal = lk_add(points[a].normal, points[b].normal);
    for (int n = 0; n < s->near[a].count; n++) {
        const lk_rim_point *c = &points[s->near[a].points[n]];
        for (int k = 0; c != &points[b] && k < c->spoke_count; k++) {
            const int d = c->spokes[k].to;
            if (d != a && d != b && on_opposite_sides(from, to, c->at_mm, points[d].at_mm, normal) &&
                on_opposite_sides(c->at_mm, points[d].at_mm, from, to, normal))
                return true;
        }
    }
    return false;
}

static bool can_join(const seam *s, int a, int b) {
    return s->near[a].on_seam && s->near[b].on_seam && !lk_rim_are_joined(&s->rim, a, b) &&
           lk_rim_is_open(&s->rim, a, b) && lk_rim_is_open(&s->rim, b, a);
}

static lk_status add_edges(const seam *s, lk_error *err) {
    entry *edges;
    size_t count = 0;
    for (int a = 0; a < s->rim.count; a++) count += s->near[a].on_seam ? (size_t)s->near[a].count : 0;
    if (LK_ALLOCATE(edges, count, err)) return LK_NO_MEMORY;
    count = 0;
    for (int a = 0; a < s->rim.count; a++)
        for (int n = 0; n < s->near[a].count; n++) {
            const int b = s->near[a].points[n];
            uint32_t bits; // positive floats sort as their bits do
            memcpy(&bits, &s->near[a].distances_mm[n], sizeof bits);
            if (a < b && can_join(s, a, b)) edges[count++] = (entry){bits, a, b};
        }
    qsort(edges, count, sizeof *edges, compare_entries);
    for (const entry *e = edges; e < edges + count; e++)
        if (can_join(s, e->a, e->b) && !crosses_an_edge(s, e->a, e->b) && !crosses_an_edge(s, e->b, e->a))
            lk_rim_add_edge(&s->rim, e->a, e->b);
    free(edges);
    return LK_OK;
}

// The points round the open face to the left of a spoke, anticlockwise. Gives their count, or 0 if the face
// is large, touches itself, has no new edge, or has a lower point to be traced from.
static int trace_face(int *face, const lk_rim *rim, int start, int spoke) {
    bool added = false;
    for (int count = 0, at = start; count < LARGEST_FACE;) {
        const lk_spoke *along = &rim->points[at].spokes[spoke];
        for (int i = 0; i < count; i++)
            if (face[i] == at) return 0;
        if (along->solid || at < start) return 0;
        face[count++] = at, added |= along->added;
        const lk_rim_point *next = &rim->points[along->to];
        const int back = lk_rim_spoke_to(next, at);
        if (back < 0) return 0;
        spoke = (back + next->spoke_count - 1) % next->spoke_count, at = along->to;
        if (at == start) return added && count > 2 && next->spokes[spoke].to == face[1] ? count : 0;
    }
    return 0;
}

// Cuts off one corner after another: a convex one with the shortest new edge, if there is one.
static void fill_face(const seam *s, int *face, int count) {
    const lk_rim_point *points = s->rim.points;
    for (; count >= 3; count--) {
        int best = -1;
        float least = INFINITY;
        for (int i = 0; i < count; i++) {
            const int before = face[(i + count - 1) % count], after = face[(i + 1) % count];
            if (count > 3 && lk_rim_are_joined(&s->rim, before, after)) continue;
            const lk_rim_point *a = &points[before], *b = &points[face[i]], *c = &points[after];
            const lk_vec3 base = lk_sub(c->at_mm, a->at_mm);
            const float height =
                lk_dot(lk_cross(lk_sub(b->at_mm, a->at_mm), base), b->normal) / lk_dot(base, base);
            const float cost = lk_length(base) * (height > 0.02f ? 1 : 1000);
            if (cost < least) least = cost, best = i;
        }
        if (best < 0) return;
        const int before = face[(best + count - 1) % count], after = face[(best + 1) % count];
        if (count > 3) lk_rim_add_chord(&s->rim, before, after);
        s->mesh->triangles[s->mesh->triangle_count++] =
            (lk_triangle){{points[before].vertex, points[face[best]].vertex, points[after].vertex}};
        memmove(face + best, face + best + 1, (size_t)(count - best - 1) * sizeof *face);
    }
}

// A face has fewer triangles than spokes.
static lk_status make_room(lk_mesh *mesh, const lk_rim *rim, lk_error *err) {
    const size_t most = mesh->triangle_count + LK_RIM_MOST_SPOKES * (size_t)rim->count + 1;
    lk_triangle *larger = realloc(mesh->triangles, most * sizeof *larger);
    if (!larger) return lk_fail(err, LK_NO_MEMORY, "out of memory for a mesh of %zu triangles", most);
    mesh->triangles = larger;
    return LK_OK;
}

static lk_status drop_scraps(lk_mesh *mesh, lk_error *err) {
    uint32_t *parents = NULL, *sizes = NULL, kept = 0;
    lk_status status;
    LK_TRY(LK_ALLOCATE(parents, mesh->vertex_count, err));
    LK_TRY(LK_ALLOCATE(sizes, mesh->vertex_count, err));
    for (uint32_t v = 0; v < mesh->vertex_count; v++) parents[v] = v;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        for (int k = 1; k < 3; k++) {
            const uint32_t a = lk_set_root(parents, mesh->triangles[t].corner[0]),
                           b = lk_set_root(parents, mesh->triangles[t].corner[k]);
            parents[a > b ? a : b] = a > b ? b : a;
        }
    // Every parent comes before its child, so one pass finds all the roots.
    for (uint32_t v = 0; v < mesh->vertex_count; v++) sizes[parents[v] = parents[parents[v]]]++;
    uint32_t *places = parents;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        places[v] = sizes[parents[v]] > largest_scrap * (double)mesh->vertex_count ? kept++ : UINT32_MAX;
        if (places[v] != UINT32_MAX) mesh->positions_mm[places[v]] = mesh->positions_mm[v];
    }
    size_t triangles = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *corner = mesh->triangles[t].corner;
        if (places[corner[0]] != UINT32_MAX)
            mesh->triangles[triangles++] =
                (lk_triangle){{places[corner[0]], places[corner[1]], places[corner[2]]}};
    }
    mesh->vertex_count = kept, mesh->triangle_count = triangles;
done:
    free(parents);
    free(sizes);
    return status;
}

lk_status lk_stitch(lk_mesh *out, lk_mesh *pieces, int count, const lk_job *job, lk_error *err) {
    seam s = {.mesh = out};
    size_t *ends = NULL;
    lk_status status;
    *out = (lk_mesh){0};
    LK_TRY(LK_ALLOCATE(ends, count, err));
    LK_TRY(concatenate(out, ends, pieces, count, err));
    LK_TRY(lk_rim_find(&s.rim, out, err));
    LK_TRY(LK_ALLOCATE(s.piece_of, s.rim.count, err));
    LK_TRY(LK_ALLOCATE(s.near, s.rim.count, err));
    for (int i = 0; i < s.rim.count; i++)
        while (s.rim.points[i].vertex >= ends[s.piece_of[i]]) s.piece_of[i]++;
    LK_TRY(find_neighbours(&s, job, err));
    LK_TRY(add_edges(&s, err));
    LK_TRY(make_room(out, &s.rim, err));
    for (int i = 0; i < s.rim.count; i++)
        for (int spoke = 0, face[LARGEST_FACE]; spoke < s.rim.points[i].spoke_count; spoke++)
            fill_face(&s, face, trace_face(face, &s.rim, i, spoke));
    LK_TRY(drop_scraps(out, err));
done:
    for (int p = 0; p < count; p++) lk_mesh_free(&pieces[p]);
    if (status) lk_mesh_free(out);
    free(ends);
    free(s.rim.points);
    free(s.piece_of);
    free(s.near);
    return status;
}
