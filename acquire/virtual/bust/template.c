#include "acquire/virtual/bust/template.h"

#include "acquire/virtual/bust/lids.h"
#include "acquire/virtual/bust/shape.h"
#include "core/memory.h"

// A landmark of the left side or the midline, and its twin on the right.
typedef struct {
    int left, right;
    lk_vec3 near_mm; // on the shut-eyed sculpt
} skin_mark;

typedef struct {
    int left, right;
    lk_opening opening;
    float turn; // round its edge
} edge_mark;

// clang-format off
static const skin_mark skin_marks[] = {
    {8, 8, {0, -76, 71}}, {9, 7, {16, -74, 66}}, {10, 6, {30, -69, 51}}, {11, 5, {42, -61, 35}}, // jaw line
    {12, 4, {53, -45, 22}}, {13, 3, {62, -24, 13}}, {14, 2, {67.5f, -5, 7}}, {15, 1, {71, 14, 2}}, {16, 0, {70.5f, 34, 0}},
    {22, 21, {12.5f, 53, 76}}, {23, 20, {22, 54, 75}}, {24, 19, {34, 55, 71}}, {25, 18, {46, 53.5f, 63}}, // brow
    {26, 17, {55, 48, 51}},
    {27, 27, {0, 36, 75.5f}}, {28, 28, {0, 24.5f, 83}}, {29, 29, {0, 13, 90}}, {30, 30, {0, 2, 94.5f}}, // nose
    {33, 33, {0, -12, 79}}, {34, 32, {6, -11.5f, 76}}, {35, 31, {12.5f, -10.5f, 73}},
    {51, 51, {0, -26.6f, 81.5f}}, {52, 50, {6.5f, -25.7f, 80.5f}}, {53, 49, {16.5f, -29, 75.5f}}, // lips
    {54, 48, {27.2f, -34.5f, 65}}, {55, 59, {18, -39.6f, 73}}, {56, 58, {10, -42.3f, 77}}, {57, 57, {0, -43, 78.5f}},
};

static const edge_mark edge_marks[] = {
    {42, 39, LK_OPENING_EYE, 0.5f}, {43, 38, LK_OPENING_EYE, 0.31f}, {44, 37, LK_OPENING_EYE, 0.16f},
    {45, 36, LK_OPENING_EYE, 0}, {46, 41, LK_OPENING_EYE, 0.84f}, {47, 40, LK_OPENING_EYE, 0.69f},
    {62, 62, LK_OPENING_MOUTH, 0.25f}, {63, 61, LK_OPENING_MOUTH, 0.167f}, {64, 60, LK_OPENING_MOUTH, 0},
    {65, 67, LK_OPENING_MOUTH, 0.833f}, {66, 66, LK_OPENING_MOUTH, 0.75f},
};
// clang-format on

// A point on an edge has its `side` in place of a depth. Only the front of the head has landmarks.
static uint32_t nearest_skin(const lk_sculpt *sculpt, lk_vec3 point_mm, bool on_edge) {
    uint32_t nearest = 0;
    float least = INFINITY;
    for (uint32_t v = 0; v < sculpt->cage.vertex_count; v++) {
        const lk_vec3 p = sculpt->cage.positions_mm[v];
        const lk_vec3 d = lk_sub((lk_vec3){p.x, p.y, on_edge ? sculpt->rims[v].side : p.z}, point_mm);
        if (p.z < -5 || sculpt->rims[v].inward > 0 || (p.x == 0) != (point_mm.x == 0)) continue;
        if (lk_dot(d, d) < least) least = lk_dot(d, d), nearest = v;
    }
    return nearest;
}

static void place_pair(uint32_t *landmarks, const lk_sculpt *sculpt, skin_mark mark, bool on_edge) {
    landmarks[mark.left] = nearest_skin(sculpt, mark.near_mm, on_edge);
    mark.near_mm.x *= -1;
    landmarks[mark.right] = nearest_skin(sculpt, mark.near_mm, on_edge);
}

static void place_landmarks(uint32_t *landmarks, const lk_sculpt *sculpt) {
    for (size_t i = 0; i < sizeof skin_marks / sizeof *skin_marks; i++)
        place_pair(landmarks, sculpt, skin_marks[i], false);
    for (size_t i = 0; i < sizeof edge_marks / sizeof *edge_marks; i++) {
        const edge_mark mark = edge_marks[i];
        const lk_loop_point p = lk_loop_at(mark.opening, 0, mark.turn);
        place_pair(landmarks, sculpt, (skin_mark){mark.left, mark.right, {p.at_mm.x, p.at_mm.y, p.rim.side}},
                   true);
    }
}

// A face is split from its first corner, so that is put on the shorter diagonal, and alike on both sides.
static size_t first_corner(const lk_cage *cage, size_t quad) {
    const size_t half = cage->quad_count / 2;
    const uint32_t *corner = cage->quads[quad % half].corner;
    const lk_vec3 *p = cage->positions_mm;
    const bool second =
        lk_length(lk_sub(p[corner[1]], p[corner[3]])) < lk_length(lk_sub(p[corner[0]], p[corner[2]]));
    return second == (quad < half);
}

// Corners that agree on a vertex's UV share it. A vertex has no more than one for each of its quads.
static lk_status gather_polygons(lk_polygons *out, const lk_cage *cage, lk_error *err) {
    const size_t corner_count = 4 * cage->quad_count;
    uint32_t *latest = NULL, *earlier = NULL; // one more than a UV's index, in a chain for each vertex
    lk_status status;
    LK_TRY(lk_polygons_create(out, cage->vertex_count, corner_count, cage->quad_count, corner_count, err));
    LK_TRY(LK_ALLOCATE(latest, cage->vertex_count, err));
    LK_TRY(LK_ALLOCATE(earlier, corner_count, err));
    out->uv_count = 0;
    for (size_t c = 0; c < corner_count; c++) {
        const size_t k = (c + first_corner(cage, c / 4)) % 4;
        const uint32_t vertex = cage->quads[c / 4].corner[k];
        const lk_vec2 uv = cage->quads[c / 4].uv[k];
        uint32_t after = latest[vertex];
        while (after && (out->uvs[after - 1].x != uv.x || out->uvs[after - 1].y != uv.y))
            after = earlier[after - 1];
        if (!after) {
            out->uvs[out->uv_count] = uv, earlier[out->uv_count] = latest[vertex];
            after = latest[vertex] = (uint32_t)++out->uv_count;
        }
        out->corners[c] = (lk_face_corner){vertex, after - 1};
    }
    for (uint32_t f = 0; f <= cage->quad_count; f++) out->face_starts[f] = 4 * f;
    lk_polygons_split(out);
done:
    free(earlier);
    free(latest);
    return status;
}

lk_status lk_bust_template(lk_template *out, const lk_job *job, lk_error *err) {
    *out = (lk_template){0};
    lk_sculpt sculpt;
    lk_polygons polygons = {0};
    lk_status status;
    LK_TRY(lk_sculpt_create(&sculpt, &lk_open_lattice, 0, job, err));
    LK_TRY(gather_polygons(&polygons, &sculpt.cage, err));
    LK_TRY(lk_template_create(out, &polygons, err));
    place_landmarks(out->landmarks, &sculpt);
    for (size_t v = 0; v < sculpt.cage.vertex_count; v++) {
        const lk_vec3 p = lk_lids_move(&(lk_lids){0}, sculpt.cage.positions_mm[v], sculpt.rims[v]);
        out->polygons.mesh.positions_mm[v] = p;
        if (sculpt.rims[v].inward > 0) out->regions[v] = p.y > 0 ? LK_REGION_SOCKET : LK_REGION_MOUTH;
    }
done:
    lk_polygons_free(&polygons);
    lk_sculpt_free(&sculpt);
    return status;
}
