#include "core/geometry/subdivide.h"

#include "core/memory.h"

// Side 4q + k runs from corner k of quad q to the next corner.
#define NO_SIDE UINT32_MAX

typedef struct {
    uint32_t next_from_vertex; // another side that leaves the same vertex
    uint32_t twin;             // the neighbouring quad's side along the same edge
    uint32_t edge;
} side;

// What surrounds a vertex of the coarse cage.
typedef struct {
    uint32_t first_side;
    int quads, border_edges;
    lk_vec3 inner_sum, border_sum;
} star;

static uint32_t side_start(const lk_cage *cage, uint32_t s) { return cage->quads[s / 4].corner[s % 4]; }
static uint32_t side_end(const lk_cage *cage, uint32_t s) { return cage->quads[s / 4].corner[(s + 1) % 4]; }

static uint32_t find_side(const lk_cage *cage, const side *sides, uint32_t first, uint32_t end) {
    uint32_t s = first;
    while (s != NO_SIDE && side_end(cage, s) != end) s = sides[s].next_from_vertex;
    return s;
}

static lk_status link_sides(side *sides, star *stars, uint32_t *edge_count, const lk_cage *cage,
                            lk_error *err) {
    for (size_t v = 0; v < cage->vertex_count; v++) stars[v].first_side = NO_SIDE;
    for (uint32_t s = 0; s < 4 * cage->quad_count; s++) {
        uint32_t start = side_start(cage, s), end = side_end(cage, s);
        if (find_side(cage, sides, stars[start].first_side, end) != NO_SIDE)
            return lk_fail(err, LK_BAD_INPUT,
                           "two quads run from vertex %u to vertex %u, expected a manifold with one winding",
                           start, end);
        uint32_t twin = find_side(cage, sides, stars[end].first_side, start);
        sides[s] =
            (side){stars[start].first_side, twin, twin == NO_SIDE ? (*edge_count)++ : sides[twin].edge};
        if (twin != NO_SIDE) sides[twin].twin = s;
        stars[start].first_side = s;
    }
    return LK_OK;
}

static void place_face_points(lk_vec3 *face_points, const lk_cage *cage) {
    for (uint32_t s = 0; s < 4 * cage->quad_count; s++)
        face_points[s / 4] =
            lk_add_scaled(face_points[s / 4], cage->positions_mm[side_start(cage, s)], 0.25f);
}

static void add_border_neighbour(star *around, lk_vec3 neighbour) {
    around->border_sum = lk_add(around->border_sum, neighbour);
    around->border_edges++;
}

// Also sums each vertex's surroundings into `stars`.
static void place_edge_points(lk_vec3 *edge_points, star *stars, const lk_vec3 *face_points,
                              const side *sides, const lk_cage *cage) {
    for (uint32_t s = 0; s < 4 * cage->quad_count; s++) {
        uint32_t start = side_start(cage, s), end = side_end(cage, s);
        lk_vec3 from = cage->positions_mm[start], to = cage->positions_mm[end];
        lk_vec3 point = lk_scale(lk_add(from, to), 0.5f);
        if (sides[s].twin == NO_SIDE) {
            add_border_neighbour(&stars[start], to);
            add_border_neighbour(&stars[end], from);
        } else {
            lk_vec3 faces = lk_add(face_points[s / 4], face_points[sides[s].twin / 4]);
            point = lk_add_scaled(lk_scale(point, 0.5f), faces, 0.25f);
        }
        edge_points[sides[s].edge] = point;
        stars[start].inner_sum = lk_add(stars[start].inner_sum, lk_add(to, face_points[s / 4]));
        stars[start].quads++;
    }
}

static lk_vec3 vertex_point(lk_vec3 old, const star *around) {
    if (around->border_edges == 2) return lk_add_scaled(lk_scale(old, 0.75f), around->border_sum, 0.125f);
    if (around->border_edges || !around->quads) return old; // where borders meet, or a loose vertex
    float n = (float)around->quads;
    return lk_add_scaled(lk_scale(old, (n - 2) / n), around->inner_sum, 1 / (n * n));
}

static lk_vec2 halfway(lk_vec2 a, lk_vec2 b) { return (lk_vec2){(a.x + b.x) / 2, (a.y + b.y) / 2}; }

static void split_quads(lk_quad *out, const lk_cage *cage, const side *sides, uint32_t first_face_point,
                        uint32_t first_edge_point) {
    for (uint32_t q = 0; q < cage->quad_count; q++) {
        const lk_vec2 *uv = cage->quads[q].uv;
        lk_vec2 middle = halfway(halfway(uv[0], uv[2]), halfway(uv[1], uv[3]));
        for (uint32_t k = 0; k < 4; k++) {
            uint32_t before = (k + 3) % 4;
            out[4 * q + k] =
                (lk_quad){{cage->quads[q].corner[k], first_edge_point + sides[4 * q + k].edge,
                           first_face_point + q, first_edge_point + sides[4 * q + before].edge},
                          {uv[k], halfway(uv[k], uv[(k + 1) % 4]), middle, halfway(uv[k], uv[before])}};
        }
    }
}

lk_status lk_cage_subdivide(lk_cage *out, const lk_cage *cage, lk_error *err) {
    *out = (lk_cage){0};
    side *sides = NULL;
    star *stars = NULL;
    uint32_t edge_count = 0;
    lk_status status;
    LK_TRY(LK_ALLOCATE(sides, 4 * cage->quad_count, err));
    LK_TRY(LK_ALLOCATE(stars, cage->vertex_count, err));
    LK_TRY(link_sides(sides, stars, &edge_count, cage, err));

    size_t first_face_point = cage->vertex_count, first_edge_point = first_face_point + cage->quad_count;
    LK_TRY(lk_cage_create(out, first_edge_point + edge_count, 4 * cage->quad_count, err));
    lk_vec3 *points = out->positions_mm;
    place_face_points(points + first_face_point, cage);
    place_edge_points(points + first_edge_point, stars, points + first_face_point, sides, cage);
    for (size_t v = 0; v < cage->vertex_count; v++)
        points[v] = vertex_point(cage->positions_mm[v], &stars[v]);
    split_quads(out->quads, cage, sides, (uint32_t)first_face_point, (uint32_t)first_edge_point);
done:
    free(stars);
    free(sides);
    return status;
}
