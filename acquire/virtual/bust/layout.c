// The head is a gridded cube, inflated to a sphere and slid toward the face by a conformal map, so that its
// quads stay square while they shrink. Rings of quads grow from holes in it to make the neck and the ear.
#include "acquire/virtual/bust/layout.h"

#include "acquire/virtual/bust/ear.h"
#include "core/memory.h"

#include <stdbool.h>

enum {
    HALF = 22, // cells from the midline to the cube's side
    CELLS = 2 * HALF,
    // The neck's hole reaches from the cube's underside round onto its back.
    NECK_WIDTH = 17,
    NECK_FRONT = 19,
    NECK_BACK = 6,
    NECK_LOOP = 2 * NECK_WIDTH + NECK_FRONT + NECK_BACK + 1,
    NECK_RINGS = 23,
    // The ear's hole reaches from the cube's side round onto its back.
    EAR_BOTTOM = 16,
    EAR_HEIGHT = 18,
    EAR_FRONT = 9,
    EAR_WIDTH = 10,
    EAR_LOOP = 2 * (EAR_HEIGHT + EAR_WIDTH),
    EAR_RINGS = 19,
    MOST_QUADS = 3 * CELLS * CELLS + NECK_LOOP * NECK_RINGS + EAR_LOOP * EAR_RINGS,
    MOST_VERTICES = 2 * MOST_QUADS,
};

#define MAGNIFICATION 1.75f // of quads at the middle of the face, against an even sphere
#define FACE_TILT_RAD 0.03f // how far below the horizon that middle lies
#define RIM_Y_MM (-160.0f)

const lk_vec3 lk_layout_centre_mm = {0, 10, -12};

// A point of the cube's lattice: cells from the midline, from the underside and from the back.
typedef struct {
    int x, y, z;
} node;

typedef struct {
    uint32_t vertex;
    lk_vec2 uv;
} corner;

typedef struct {
    lk_cage *cage;
    const lk_head *head;
    uint32_t (*vertex_after)[CELLS + 1][CELLS + 1]; // one more than each node's vertex, or 0
} builder;

static uint32_t add_vertex(builder *b, lk_vec3 position) {
    b->cage->positions_mm[b->cage->vertex_count] = position;
    return (uint32_t)b->cage->vertex_count++;
}

static void add_quad(builder *b, corner c0, corner c1, corner c2, corner c3) {
    b->cage->quads[b->cage->quad_count++] =
        (lk_quad){{c0.vertex, c1.vertex, c2.vertex, c3.vertex}, {c0.uv, c1.uv, c2.uv, c3.uv}};
}

// Equal angles for each cell, before the slide toward the face.
static float cube_coordinate(int cells_from_middle) {
    return tanf((float)cells_from_middle / HALF * LK_PI / 4);
}

// The unit direction of a node, with the middle of the face along +Z.
static lk_vec3 node_direction(node n) {
    lk_vec3 d =
        lk_unit((lk_vec3){cube_coordinate(n.x), cube_coordinate(n.y - HALF), cube_coordinate(n.z - HALF)});
    float ahead = (1 + d.z) * MAGNIFICATION, behind = (1 - d.z) / MAGNIFICATION;
    return lk_scale((lk_vec3){2 * d.x, 2 * d.y, ahead - behind}, 1 / (ahead + behind));
}

static uint32_t node_vertex(builder *b, node n) {
    uint32_t *after = &b->vertex_after[n.x][n.y][n.z];
    if (!*after) {
        lk_vec3 d = node_direction(n);
        float c = cosf(FACE_TILT_RAD), s = sinf(FACE_TILT_RAD);
        lk_vec3 ray = {d.x, c * d.y - s * d.z, s * d.y + c * d.z};
        *after = 1 + add_vertex(b, lk_head_cast(b->head, lk_head_without_nose, lk_layout_centre_mm, ray));
    }
    return *after - 1;
}

// UV islands. The right half mirrors these about u = 0.5.

// All but the cube's back makes a disc around the face, squeezed toward its edge.
static lk_vec2 face_uv(node n) {
    lk_vec3 d = node_direction(n);
    float across = hypotf(d.x, d.y), radius = 0.5f * tanhf(0.85f * atan2f(across, d.z));
    float scale = radius / lk_max(across, FLT_MIN);
    return (lk_vec2){0.5f + scale * d.x, 0.535f + scale * d.y};
}

static lk_vec2 back_uv(node n) {
    return (lk_vec2){0.993f - 0.085f * (float)n.x / HALF, 0.135f + 0.17f * (float)n.y / CELLS};
}

static lk_vec2 neck_uv(int along, int ring) {
    return (lk_vec2){0.5f + 0.49f * (float)along / (NECK_LOOP - 1),
                     0.125f - 0.12f * (float)ring / NECK_RINGS};
}

// `offset` is within the unit circle, with x toward the back of the head.
static lk_vec2 ear_uv(lk_vec2 offset) {
    return (lk_vec2){0.915f + 0.078f * offset.x, 0.915f + 0.078f * offset.y};
}

// The cube

static bool in_hole(node low, node high) {
    bool neck = high.x <= NECK_WIDTH && high.y <= NECK_BACK && high.z <= NECK_FRONT;
    bool ear = low.x >= HALF - (EAR_WIDTH - EAR_FRONT) && low.y >= EAR_BOTTOM &&
               high.y <= EAR_BOTTOM + EAR_HEIGHT && high.z <= EAR_FRONT;
    return neck || ear;
}

typedef struct {
    node origin, across, up; // anticlockwise from outside
    int columns, rows;
    lk_vec2 (*uv)(node n);
} cube_face;

static node face_node(const cube_face *f, int column, int row) {
    return (node){f->origin.x + column * f->across.x + row * f->up.x,
                  f->origin.y + column * f->across.y + row * f->up.y,
                  f->origin.z + column * f->across.z + row * f->up.z};
}

static corner face_corner(builder *b, const cube_face *f, int column, int row) {
    node n = face_node(f, column, row);
    return (corner){node_vertex(b, n), f->uv(n)};
}

static void add_cube(builder *b) {
    static const cube_face faces[] = {
        {{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, HALF, CELLS, face_uv},     // underside
        {{0, 0, CELLS}, {1, 0, 0}, {0, 1, 0}, HALF, CELLS, face_uv}, // front
        {{HALF, 0, 0}, {0, 1, 0}, {0, 0, 1}, CELLS, CELLS, face_uv}, // side
        {{0, CELLS, 0}, {0, 0, 1}, {1, 0, 0}, CELLS, HALF, face_uv}, // top
        {{0, 0, 0}, {0, 1, 0}, {1, 0, 0}, CELLS, HALF, back_uv},     // back
    };
    for (const cube_face *f = faces; f < faces + sizeof faces / sizeof *faces; f++)
        for (int row = 0; row < f->rows; row++)
            for (int column = 0; column < f->columns; column++) {
                if (in_hole(face_node(f, column, row), face_node(f, column + 1, row + 1))) continue;
                corner c[4];
                for (int k = 0; k < 4; k++)
                    c[k] = face_corner(b, f, column + (k == 1 || k == 2), row + k / 2);
                add_quad(b, c[0], c[1], c[2], c[3]);
            }
}

// Quads between two rows of `count` corners. Seen from outside, `upper` is on top and both run rightward.
static void add_strip(builder *b, const corner *upper, const corner *lower, int count) {
    for (int i = 0; i + 1 < count; i++) add_quad(b, lower[i], lower[i + 1], upper[i + 1], upper[i]);
}

// The neck

// From the throat round to the nape.
static node neck_node(int along) {
    int x = lk_min_int(lk_min_int(along, NECK_LOOP - 1 - along), NECK_WIDTH);
    int z = NECK_FRONT - lk_clamp_int(along - NECK_WIDTH, 0, NECK_FRONT + NECK_BACK);
    return (node){x, lk_max_int(-z, 0), lk_max_int(z, 0)};
}

// A column of points from `top` down to the rim. They spread out as they go, and its bearing drifts to an
// even share of the turn.
static void drape_column(lk_vec3 *column, const lk_head *head, lk_vec3 top, float even_bearing_rad) {
    enum { SAMPLES = 40 };
    const float axis_z = -50;
    lk_vec3 path[SAMPLES + 1] = {top};
    float length[SAMPLES + 1] = {0}, top_bearing_rad = atan2f(top.x, top.z - axis_z);
    for (int i = 1; i <= SAMPLES; i++) {
        float t = (float)i / SAMPLES, bearing = lk_mix(top_bearing_rad, even_bearing_rad, t);
        lk_vec3 outward = {top.x == 0 ? 0 : sinf(bearing), 0, cosf(bearing)};
        path[i] = lk_head_cast(head, lk_head_without_nose, (lk_vec3){0, lk_mix(top.y, RIM_Y_MM, t), axis_z},
                               outward);
        length[i] = length[i - 1] + lk_length(lk_sub(path[i], path[i - 1]));
    }
    for (int ring = 1, i = 1; ring <= NECK_RINGS; ring++) {
        float t = (float)ring / NECK_RINGS, wanted = length[SAMPLES] * t * (1 + t) / 2;
        while (i < SAMPLES && length[i] < wanted) i++;
        column[ring - 1] =
            lk_lerp(path[i - 1], path[i], (wanted - length[i - 1]) / (length[i] - length[i - 1]));
    }
}

static void add_neck(builder *b) {
    corner rings[NECK_RINGS + 1][NECK_LOOP];
    lk_vec3 columns[NECK_LOOP][NECK_RINGS];
    for (int i = 0; i < NECK_LOOP; i++) {
        rings[0][i] = (corner){node_vertex(b, neck_node(i)), neck_uv(i, 0)};
        float turn = LK_PI * (float)i / (NECK_LOOP - 1);
        drape_column(columns[i], b->head, b->cage->positions_mm[rings[0][i].vertex],
                     turn + 0.17f * sinf(2 * turn));
    }
    for (int ring = 1; ring <= NECK_RINGS; ring++) {
        for (int i = 0; i < NECK_LOOP; i++)
            rings[ring][i] = (corner){add_vertex(b, columns[i][ring - 1]), neck_uv(i, ring)};
        add_strip(b, rings[ring - 1], rings[ring], NECK_LOOP);
    }
}

// The ear

// Cells back from the hole's front and up from its bottom, in the order of lk_ear_point.
static void ear_cell(int *back, int *up, int along) {
    int half = EAR_LOOP / 2;
    *up = lk_min_int(along, EAR_HEIGHT) - lk_clamp_int(along - half, 0, EAR_HEIGHT);
    *back = lk_clamp_int(along - EAR_HEIGHT, 0, EAR_WIDTH) - lk_max_int(along - half - EAR_HEIGHT, 0);
}

// The grid that closes the ear, as a square rounded toward a disc.
static lk_vec2 floor_offset(int back, int up, float radius) {
    float x = 2 * (float)back / EAR_WIDTH - 1, y = 2 * (float)up / EAR_HEIGHT - 1;
    return (lk_vec2){radius * x * sqrtf(1 - 0.4f * y * y), radius * y * sqrtf(1 - 0.4f * x * x)};
}

// Fills the grid's inside from its border, as a Coons patch.
static void add_ear_floor(builder *b, corner grid[EAR_HEIGHT + 1][EAR_WIDTH + 1], float uv_radius) {
    const lk_vec3 *p = b->cage->positions_mm;
    const corner *bottom = grid[0], *top = grid[EAR_HEIGHT];
    for (int up = 1; up < EAR_HEIGHT; up++)
        for (int back = 1; back < EAR_WIDTH; back++) {
            float s = (float)back / EAR_WIDTH, t = (float)up / EAR_HEIGHT;
            lk_vec3 across = lk_lerp(p[grid[up][0].vertex], p[grid[up][EAR_WIDTH].vertex], s);
            lk_vec3 along = lk_lerp(p[bottom[back].vertex], p[top[back].vertex], t);
            lk_vec3 flat = lk_lerp(lk_lerp(p[bottom[0].vertex], p[bottom[EAR_WIDTH].vertex], s),
                                   lk_lerp(p[top[0].vertex], p[top[EAR_WIDTH].vertex], s), t);
            grid[up][back] = (corner){add_vertex(b, lk_sub(lk_add(across, along), flat)),
                                      ear_uv(floor_offset(back, up, uv_radius))};
        }
    for (int up = 0; up < EAR_HEIGHT; up++) add_strip(b, grid[up + 1], grid[up], EAR_WIDTH + 1);
}

static void add_ear(builder *b) {
    const float floor_uv_radius = 0.25f;
    corner rings[EAR_RINGS + 1][EAR_LOOP + 1], grid[EAR_HEIGHT + 1][EAR_WIDTH + 1];
    for (int ring = 0; ring <= EAR_RINGS; ring++) {
        for (int i = 0; i < EAR_LOOP; i++) {
            int back, up;
            ear_cell(&back, &up, i);
            int z = EAR_FRONT - back;
            node on_cube = {HALF + lk_min_int(z, 0), EAR_BOTTOM + up, lk_max_int(z, 0)};
            float around = (float)i / EAR_LOOP, inward = (float)(ring - 1) / (EAR_RINGS - 1);
            uint32_t vertex =
                ring ? add_vertex(b, lk_ear_point(b->head, around, inward)) : node_vertex(b, on_cube);
            float uv_radius = lk_mix(1, floor_uv_radius, (float)ring / EAR_RINGS);
            grid[up][back] = rings[ring][i] = (corner){vertex, ear_uv(floor_offset(back, up, uv_radius))};
        }
        rings[ring][EAR_LOOP] = rings[ring][0];
        if (ring) add_strip(b, rings[ring - 1], rings[ring], EAR_LOOP + 1);
    }
    add_ear_floor(b, grid, floor_uv_radius);
}

lk_status lk_layout_create(lk_layout *out, const lk_head *head, lk_error *err) {
    *out = (lk_layout){0};
    builder b = {&out->cage, head, NULL};
    lk_status status;
    LK_TRY(LK_ALLOCATE(b.vertex_after, HALF + 1, err));
    LK_TRY(lk_cage_create(b.cage, MOST_VERTICES, MOST_QUADS, err));
    b.cage->vertex_count = b.cage->quad_count = 0;
    add_cube(&b);
    out->first_neck_vertex = b.cage->vertex_count;
    add_neck(&b);
    out->first_rim_vertex = b.cage->vertex_count - NECK_LOOP;
    out->first_ear_quad = b.cage->quad_count;
    add_ear(&b);
done:
    free(b.vertex_after);
    return status;
}
