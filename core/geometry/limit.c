// Each quad becomes a bicubic Bezier patch, after Loop and Schaefer, "Approximating Catmull-Clark Subdivision
// Surfaces with Bicubic Patches" (2008). Any other face becomes cubic triangles with the same edges.
#include "core/geometry/limit.h"

#include "core/geometry/links.h"
#include "core/memory.h"

typedef struct {
    lk_vec3 sum;
    int count;
} mean;

typedef struct {
    const lk_polygons *polygons;
    const lk_vec3 *positions_mm;
    lk_links links;
    int *faces;     // round each vertex
    lk_vec3 *inner; // the control point within a face at each of its corners
    mean *edges;    // of those on either side of each link, at its start
    mean *vertices; // of those round each vertex
} net;

// A quad's points are [t][s]; a triangle's are [v][u], where u + v <= 3.
typedef struct {
    bool quad;
    lk_vec3 points[4][4];
} patch;

static void add_to(mean *m, lk_vec3 point) { m->sum = lk_add(m->sum, point), m->count++; }
static lk_vec3 value_of(mean m) { return lk_scale(m.sum, 1 / (float)lk_max_int(m.count, 1)); }

static mean *edge_of(const net *n, uint32_t from, uint32_t to) {
    return from == to ? NULL : &n->edges[lk_links_find(&n->links, from, to)];
}

static void place_inner_points(const net *n, size_t face) {
    const uint32_t first = n->polygons->face_starts[face], count = n->polygons->face_starts[face + 1] - first;
    const lk_face_corner *corners = n->polygons->corners + first;
    mean middle = {0};
    for (uint32_t k = 0; k < count; k++) add_to(&middle, n->positions_mm[corners[k].vertex]);
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t v = corners[k].vertex,
                       ends[2] = {corners[(k + 1) % count].vertex, corners[(k + count - 1) % count].vertex};
        const float valence = (float)(n->links.on_rim[v] ? lk_max_int(2 * n->faces[v], 4) : n->faces[v]);
        lk_vec3 sum =
            lk_add_scaled(lk_add(n->positions_mm[ends[0]], n->positions_mm[ends[1]]), value_of(middle), 4);
        const lk_vec3 point =
            lk_scale(lk_add_scaled(sum, n->positions_mm[v], valence - 1), 1 / (valence + 5));
        n->inner[first + k] = point;
        add_to(&n->vertices[v], point);
        for (int i = 0; i < 2; i++)
            if (ends[i] != v) add_to(edge_of(n, v, ends[i]), point);
    }
}

static void follow_border(const net *n, uint32_t v) {
    mean along = {0};
    for (uint32_t i = n->links.starts[v]; i < n->links.starts[v + 1]; i++) {
        if (n->edges[i].count != 1) continue;
        n->edges[i].sum = lk_lerp(n->positions_mm[v], n->positions_mm[n->links.neighbours[i]], 1 / 3.0f);
        add_to(&along, n->edges[i].sum);
    }
    if (along.count) n->vertices[v] = along.count == 2 ? along : (mean){n->positions_mm[v], 1};
}

// The control point a third of the way from one of a face's corners to another.
static lk_vec3 toward(const net *n, uint32_t from, uint32_t to) {
    const mean *edge = edge_of(n, n->polygons->corners[from].vertex, n->polygons->corners[to].vertex);
    return edge && edge->count ? value_of(*edge) : n->inner[from];
}

static patch patch_of(const net *n, size_t triangle) {
    const lk_polygons *polygons = n->polygons;
    const uint32_t face = polygons->triangle_faces[triangle], first = polygons->face_starts[face];
    patch p = {.quad = polygons->face_starts[face + 1] - first == 4};
    const int count = p.quad ? 4 : 3;
    const int at[4][2] = {{0, 0}, {1, 0}, {p.quad, 1}, {0, 1}};
    const uint32_t *corners = p.quad ? (uint32_t[]){first, first + 1, first + 2, first + 3}
                                     : polygons->triangle_corners + 3 * triangle;
    for (int k = 0; k < count; k++) {
        const int s = at[k][0], t = at[k][1];
        p.points[3L * t][3L * s] = value_of(n->vertices[polygons->corners[corners[k]].vertex]);
        for (int step = 1; step < count; step += count - 2) {
            const int other = (k + step) % count;
            p.points[2 * t + at[other][1]][2 * s + at[other][0]] = toward(n, corners[k], corners[other]);
        }
        if (p.quad)
            p.points[1 + t][1 + s] = n->inner[corners[k]];
        else
            p.points[1][1] = lk_add_scaled(p.points[1][1], n->inner[corners[k]], 1 / 3.0f);
    }
    return p;
}

static lk_vec3 point_on(const patch *p, float s, float t) {
    static const float choose[4][4] = {{1}, {1, 1}, {1, 2, 1}, {1, 3, 3, 1}};
    const float r = p->quad ? 1 - s : 1 - s - t, q = p->quad ? 1 - t : 1;
    const float ss[4] = {1, s, s * s, s * s * s}, ts[4] = {1, t, t * t, t * t * t};
    const float rs[4] = {1, r, r * r, r * r * r}, qs[4] = {1, q, q * q, q * q * q};
    lk_vec3 sum = {0};
    for (int j = 0; j < 4; j++)
        for (int i = 0, degree = p->quad ? 3 : 3 - j; i <= degree; i++)
            sum =
                lk_add_scaled(sum, lk_sub(p->points[j][i], p->points[0][0]),
                              choose[3][j] * ts[j] * qs[3 - j] * choose[degree][i] * ss[i] * rs[degree - i]);
    return sum; // from the first corner, to keep its digits
}

// Newton's method from (s, t). Where the line grazes the patch, the height of the point reached serves.
static float height_above(const patch *p, lk_vec3 origin, lk_vec3 normal, float s, float t) {
    const float nudge = 0.01f;
    origin = lk_sub(origin, p->points[0][0]);
    for (int i = 0; i < 2; i++) {
        const lk_vec3 at = point_on(p, s, t), gap = lk_sub(origin, at);
        const lk_vec3 along_s = lk_sub(point_on(p, s + nudge, t), at),
                      along_t = lk_sub(point_on(p, s, t + nudge), at);
        const lk_vec3 across = lk_cross(along_s, along_t);
        const float facing = lk_dot(across, normal);
        if (!(facing > 0.5f * lk_length(across))) break;
        s = lk_clamp(s + nudge * lk_dot(lk_cross(gap, along_t), normal) / facing, -0.5f, 1.5f);
        t = lk_clamp(t + nudge * lk_dot(lk_cross(along_s, gap), normal) / facing, -0.5f, 1.5f);
    }
    return lk_dot(lk_sub(point_on(p, s, t), origin), normal);
}

static lk_limit_heights heights_of(const net *n, const lk_vec3 *normals, size_t triangle) {
    static const float thirds[10][2] = {{0, 0}, {3, 0}, {0, 3}, {1, 0}, {2, 0},
                                        {2, 1}, {1, 2}, {0, 2}, {0, 1}, {1, 1}};
    const patch p = patch_of(n, triangle);
    const uint32_t *c = n->polygons->mesh.triangles[triangle].corner;
    const bool second =
        triangle && n->polygons->triangle_faces[triangle - 1] == n->polygons->triangle_faces[triangle];
    float h[10];
    for (int i = 0; i < 10; i++) {
        const float u = thirds[i][0] / 3, v = thirds[i][1] / 3;
        h[i] = height_above(
            &p, lk_within(n->positions_mm[c[0]], n->positions_mm[c[1]], n->positions_mm[c[2]], u, v),
            lk_unit(lk_within(normals[c[0]], normals[c[1]], normals[c[2]], u, v)),
            p.quad && !second ? u + v : u, p.quad && second ? u + v : v);
    }
    return (lk_limit_heights){{h[0], h[1], h[2]}, {{h[3], h[4]}, {h[5], h[6]}, {h[7], h[8]}}, h[9]};
}

lk_status lk_limit_heights_create(lk_limit_heights **out, const lk_polygons *polygons,
                                  const lk_vec3 *positions_mm, const lk_vec3 *normals, lk_error *err) {
    const lk_mesh *mesh = &polygons->mesh;
    net n = {.polygons = polygons, .positions_mm = positions_mm};
    lk_status status;
    *out = NULL;
    LK_TRY(lk_links_create(&n.links, mesh, err));
    LK_TRY(LK_ALLOCATE(n.faces, mesh->vertex_count, err));
    LK_TRY(LK_ALLOCATE(n.inner, lk_polygons_corner_count(polygons), err));
    LK_TRY(LK_ALLOCATE(n.edges, n.links.starts[mesh->vertex_count], err));
    LK_TRY(LK_ALLOCATE(n.vertices, mesh->vertex_count, err));
    LK_TRY(LK_ALLOCATE(*out, mesh->triangle_count, err));
    for (size_t c = 0; c < lk_polygons_corner_count(polygons); c++) n.faces[polygons->corners[c].vertex]++;
    for (size_t f = 0; f < polygons->face_count; f++) place_inner_points(&n, f);
    for (uint32_t v = 0; v < mesh->vertex_count; v++) follow_border(&n, v);
    for (size_t t = 0; t < mesh->triangle_count; t++) (*out)[t] = heights_of(&n, normals, t);
done:
    lk_links_free(&n.links);
    free(n.faces);
    free(n.inner);
    free(n.edges);
    free(n.vertices);
    return status;
}
