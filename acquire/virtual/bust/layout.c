// The head is a gridded box, inflated to a sphere and slid toward the face. Rings of quads grow from holes in
// it to make the neck, the ear, the lids and the lips.
#include "acquire/virtual/bust/layout.h"

#include "acquire/virtual/bust/ear.h"
#include "core/memory.h"

#include <stdbool.h>

enum {
    EAR_RINGS = 19,
    FREE_LOOPS = 5, // from the last drawn loop round an opening out to the box
    MOST_CELLS = 2 * LK_LATTICE_MOST_HALF,
    MOST_LOOP = 96,
    MOST_NECK_RINGS = 23,
    MOST_QUADS = 15000,
    MOST_VERTICES = 16000,
};

#define FACE_TILT_RAD 0.03f // how far below the horizon the middle of the face lies
#define RIM_Y_MM (-160.0f)

const lk_vec3 lk_layout_centre_mm = {0, 10, -12};

typedef struct {
    uint32_t vertex;
    lk_vec2 uv;
} corner;

typedef struct {
    lk_layout *layout;
    lk_cage *cage;
    const lk_lattice *lattice;
    const lk_head *head;
    uint32_t (
        *vertex_after)[MOST_CELLS + 1][LK_LATTICE_MOST_DEPTH + 1]; // one more than each node's vertex, or 0
} builder;

static uint32_t add_vertex(builder *b, lk_vec3 position) {
    b->cage->positions_mm[b->cage->vertex_count] = position;
    return (uint32_t)b->cage->vertex_count++;
}

static void add_quad(builder *b, corner c0, corner c1, corner c2, corner c3) {
    b->cage->quads[b->cage->quad_count++] =
        (lk_quad){{c0.vertex, c1.vertex, c2.vertex, c3.vertex}, {c0.uv, c1.uv, c2.uv, c3.uv}};
}

static lk_vec3 tilt(lk_vec3 d, float down_rad) {
    float c = cosf(down_rad), s = sinf(down_rad);
    return (lk_vec3){d.x, c * d.y - s * d.z, s * d.y + c * d.z};
}

// `direction` has the middle of the face along +Z.
static uint32_t add_vertex_toward(builder *b, lk_vec3 direction) {
    return add_vertex(
        b, lk_head_cast(b->head, lk_head_without_nose, lk_layout_centre_mm, tilt(direction, FACE_TILT_RAD)));
}

static uint32_t node_vertex(builder *b, lk_node n) {
    uint32_t *after = &b->vertex_after[n.x][n.y][n.z];
    if (!*after) *after = 1 + add_vertex_toward(b, lk_lattice_direction(b->lattice, n));
    return *after - 1;
}

// UV islands. The right half mirrors these about u = 0.5.

// All but the box's back makes a disc around the face, squeezed toward its edge.
static lk_vec2 disc_uv(lk_vec3 d) {
    float across = hypotf(d.x, d.y), radius = 0.5f * tanhf(0.85f * atan2f(across, d.z));
    float scale = radius / lk_max(across, FLT_MIN);
    return (lk_vec2){0.5f + scale * d.x, 0.535f + scale * d.y};
}

static lk_vec2 face_uv(const lk_lattice *l, lk_node n) { return disc_uv(lk_lattice_direction(l, n)); }

static lk_vec2 back_uv(const lk_lattice *l, lk_node n) {
    return (lk_vec2){0.993f - 0.085f * (float)n.x / (float)l->half,
                     0.135f + 0.17f * (float)n.y / (float)(2 * l->half)};
}

static int neck_loop(const lk_lattice *l) { return 2 * l->neck_width + l->neck_front + l->neck_back + 1; }

static lk_vec2 neck_uv(const lk_lattice *l, int along, int ring) {
    return (lk_vec2){0.5f + 0.49f * (float)along / (float)(neck_loop(l) - 1),
                     0.125f - 0.12f * (float)ring / (float)l->neck_rings};
}

// `offset` is within the unit circle, with x toward the back of the head.
static lk_vec2 ear_uv(lk_vec2 offset) {
    return (lk_vec2){0.915f + 0.078f * offset.x, 0.915f + 0.078f * offset.y};
}

// The box

typedef struct {
    lk_node origin, across, up; // anticlockwise from outside
    int columns, rows;
    lk_vec2 (*uv)(const lk_lattice *l, lk_node n);
} box_face;

static lk_node face_node(const box_face *f, int column, int row) {
    return (lk_node){f->origin.x + column * f->across.x + row * f->up.x,
                     f->origin.y + column * f->across.y + row * f->up.y,
                     f->origin.z + column * f->across.z + row * f->up.z};
}

static corner face_corner(builder *b, const box_face *f, int column, int row) {
    lk_node n = face_node(f, column, row);
    return (corner){node_vertex(b, n), f->uv(b->lattice, n)};
}

static void add_box(builder *b) {
    const int half = b->lattice->half, high = 2 * half, deep = b->lattice->depth;
    const box_face faces[] = {
        {{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, half, deep, face_uv},    // underside
        {{0, 0, deep}, {1, 0, 0}, {0, 1, 0}, half, high, face_uv}, // front
        {{half, 0, 0}, {0, 1, 0}, {0, 0, 1}, high, deep, face_uv}, // side
        {{0, high, 0}, {0, 0, 1}, {1, 0, 0}, deep, half, face_uv}, // top
        {{0, 0, 0}, {0, 1, 0}, {1, 0, 0}, high, half, back_uv},    // back
    };
    for (const box_face *f = faces; f < faces + sizeof faces / sizeof *faces; f++)
        for (int row = 0; row < f->rows; row++)
            for (int column = 0; column < f->columns; column++) {
                if (lk_lattice_lacks(b->lattice, face_node(f, column, row),
                                     face_node(f, column + 1, row + 1)))
                    continue;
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

// The eye and mouth

// Anticlockwise from the middle of the hole's outer side. The mouth's hole goes on past the midline.
static lk_node hole_node(const lk_lattice *l, lk_cell_span hole, int along) {
    const int width = hole.right - hole.left, height = hole.top - hole.bottom, past = along + height / 2;
    const int x = lk_clamp_int(past - height, 0, width) - lk_clamp_int(past - 2 * height - width, 0, width);
    const int y = lk_min_int(past, height) - lk_clamp_int(past - height - width, 0, height) +
                  lk_max_int(past - 2 * (height + width), 0);
    return (lk_node){hole.right - x, hole.bottom + y, l->depth};
}

static lk_vec3 face_direction(lk_vec2 front_mm, float z_mm) {
    return tilt(lk_unit(lk_sub((lk_vec3){front_mm.x, front_mm.y, z_mm}, lk_layout_centre_mm)),
                -FACE_TILT_RAD);
}

// One corner of each loop, from the rim's end out to the node.
static void add_spoke(builder *b, corner (*loops)[MOST_LOOP], int place, lk_opening opening, float turn,
                      lk_node n) {
    lk_vec3 last = {0};
    for (int loop = -LK_RIM_LOOPS; loop <= LK_DRAWN_LOOPS; loop++) {
        const lk_loop_point point = lk_loop_at(opening, loop, turn);
        const lk_vec3 p = lk_head_cast(b->head, lk_head_with_nose,
                                       (lk_vec3){point.at_mm.x, point.at_mm.y, 40}, (lk_vec3){0, 0, 1});
        const uint32_t vertex = add_vertex(b, p);
        b->layout->drawn[vertex] = true, b->layout->rims[vertex] = point.rim;
        last = face_direction(point.parted_mm, p.z);
        (*loops++)[place] = (corner){vertex, disc_uv(last)};
    }
    const lk_vec3 outer = lk_lattice_direction(b->lattice, n);
    for (int loop = 1; loop < FREE_LOOPS; loop++) {
        const lk_vec3 d = lk_unit(lk_lerp(last, outer, (float)loop / FREE_LOOPS));
        (*loops++)[place] = (corner){add_vertex_toward(b, d), disc_uv(d)};
    }
    (*loops)[place] = (corner){node_vertex(b, n), disc_uv(outer)};
}

static void add_opening(builder *b, lk_opening opening) {
    enum { LOOPS = LK_RIM_LOOPS + 1 + LK_DRAWN_LOOPS + FREE_LOOPS };
    corner loops[LOOPS][MOST_LOOP];
    lk_cell_span hole = b->lattice->openings[opening];
    const bool halved = hole.left == 0;
    if (halved) hole.left = -hole.right;
    const int around = 2 * (hole.right - hole.left + hole.top - hole.bottom);
    const int count = halved ? around / 2 + 1 : around;
    for (int i = 0; i < count; i++) {
        const int along = (i + 3 * around / 4) % around; // from the bottom
        add_spoke(b, loops, i, opening, (float)along / (float)around, hole_node(b->lattice, hole, along));
    }
    for (int loop = 0; loop < LOOPS; loop++) {
        loops[loop][count] = loops[loop][0];
        if (loop) add_strip(b, loops[loop - 1], loops[loop], count + !halved);
    }
}

// The neck

// From the throat round to the nape.
static lk_node neck_node(const lk_lattice *l, int along) {
    int x = lk_min_int(lk_min_int(along, neck_loop(l) - 1 - along), l->neck_width);
    int z = l->neck_front - lk_clamp_int(along - l->neck_width, 0, l->neck_front + l->neck_back);
    return (lk_node){x, lk_max_int(-z, 0), lk_max_int(z, 0)};
}

// A column of points from `top` down to the rim. They spread out as they go, and its bearing drifts to an
// even share of the turn.
static void drape_column(lk_vec3 *column, const builder *b, lk_vec3 top, float even_bearing_rad) {
    const lk_lattice *l = b->lattice;
    enum { SAMPLES = 40 };
    const float axis_z = -50;
    lk_vec3 path[SAMPLES + 1] = {top};
    float length[SAMPLES + 1] = {0}, top_bearing_rad = atan2f(top.x, top.z - axis_z);
    for (int i = 1; i <= SAMPLES; i++) {
        float t = (float)i / SAMPLES, bearing = lk_mix(top_bearing_rad, even_bearing_rad, t);
        lk_vec3 outward = {top.x == 0 ? 0 : sinf(bearing), 0, cosf(bearing)};
        path[i] = lk_head_cast(b->head, lk_head_without_nose,
                               (lk_vec3){0, lk_mix(top.y, RIM_Y_MM, t), axis_z}, outward);
        length[i] = length[i - 1] + lk_length(lk_sub(path[i], path[i - 1]));
    }
    for (int ring = 1, i = 1; ring <= l->neck_rings; ring++) {
        float t = (float)ring / (float)l->neck_rings, wanted = length[SAMPLES] * t * (1 + t) / 2;
        while (i < SAMPLES && length[i] < wanted) i++;
        column[ring - 1] =
            lk_lerp(path[i - 1], path[i], (wanted - length[i - 1]) / (length[i] - length[i - 1]));
    }
}

static void add_neck(builder *b) {
    const lk_lattice *l = b->lattice;
    corner rings[MOST_NECK_RINGS + 1][MOST_LOOP];
    lk_vec3 columns[MOST_LOOP][MOST_NECK_RINGS];
    for (int i = 0; i < neck_loop(l); i++) {
        rings[0][i] = (corner){node_vertex(b, neck_node(l, i)), neck_uv(l, i, 0)};
        float turn = LK_PI * (float)i / (float)(neck_loop(l) - 1);
        drape_column(columns[i], b, b->cage->positions_mm[rings[0][i].vertex], turn + 0.17f * sinf(2 * turn));
    }
    for (int ring = 1; ring <= l->neck_rings; ring++) {
        for (int i = 0; i < neck_loop(l); i++)
            rings[ring][i] = (corner){add_vertex(b, columns[i][ring - 1]), neck_uv(l, i, ring)};
        add_strip(b, rings[ring - 1], rings[ring], neck_loop(l));
    }
}

// The ear

// Cells back from the hole's front and up from its bottom, in the order of lk_ear_point.
static void ear_cell(int *back, int *up, const lk_lattice *l, int along) {
    int half = l->ear_height + l->ear_width;
    *up = lk_min_int(along, l->ear_height) - lk_clamp_int(along - half, 0, l->ear_height);
    *back =
        lk_clamp_int(along - l->ear_height, 0, l->ear_width) - lk_max_int(along - half - l->ear_height, 0);
}

// The grid that closes the ear, as a square rounded toward a disc.
static lk_vec2 floor_offset(const lk_lattice *l, int back, int up, float radius) {
    float x = 2 * (float)back / (float)l->ear_width - 1, y = 2 * (float)up / (float)l->ear_height - 1;
    return (lk_vec2){radius * x * sqrtf(1 - 0.4f * y * y), radius * y * sqrtf(1 - 0.4f * x * x)};
}

// Fills the grid's inside from its border, as a Coons patch.
static void add_ear_floor(builder *b, corner grid[][LK_LATTICE_MOST_HALF], float uv_radius) {
    const lk_lattice *l = b->lattice;
    const lk_vec3 *p = b->cage->positions_mm;
    const corner *bottom = grid[0], *top = grid[l->ear_height];
    for (int up = 1; up < l->ear_height; up++)
        for (int back = 1; back < l->ear_width; back++) {
            float s = (float)back / (float)l->ear_width, t = (float)up / (float)l->ear_height;
            lk_vec3 across = lk_lerp(p[grid[up][0].vertex], p[grid[up][l->ear_width].vertex], s);
            lk_vec3 along = lk_lerp(p[bottom[back].vertex], p[top[back].vertex], t);
            lk_vec3 flat = lk_lerp(lk_lerp(p[bottom[0].vertex], p[bottom[l->ear_width].vertex], s),
                                   lk_lerp(p[top[0].vertex], p[top[l->ear_width].vertex], s), t);
            grid[up][back] = (corner){add_vertex(b, lk_sub(lk_add(across, along), flat)),
                                      ear_uv(floor_offset(l, back, up, uv_radius))};
        }
    for (int up = 0; up < l->ear_height; up++) add_strip(b, grid[up + 1], grid[up], l->ear_width + 1);
}

static void add_ear(builder *b) {
    const float floor_uv_radius = 0.25f;
    const lk_lattice *l = b->lattice;
    const int loop = 2 * (l->ear_height + l->ear_width);
    corner rings[EAR_RINGS + 1][MOST_LOOP], grid[LK_LATTICE_MOST_HALF][LK_LATTICE_MOST_HALF];
    for (int ring = 0; ring <= EAR_RINGS; ring++) {
        for (int i = 0; i < loop; i++) {
            int back, up;
            ear_cell(&back, &up, l, i);
            int z = l->ear_front - back;
            lk_node on_box = {l->half + lk_min_int(z, 0), l->ear_bottom + up, lk_max_int(z, 0)};
            float around = (float)i / (float)loop, inward = (float)(ring - 1) / (EAR_RINGS - 1);
            uint32_t vertex =
                ring ? add_vertex(b, lk_ear_point(b->head, around, inward)) : node_vertex(b, on_box);
            float uv_radius = lk_mix(1, floor_uv_radius, (float)ring / EAR_RINGS);
            grid[up][back] = rings[ring][i] = (corner){vertex, ear_uv(floor_offset(l, back, up, uv_radius))};
        }
        rings[ring][loop] = rings[ring][0];
        if (ring) add_strip(b, rings[ring - 1], rings[ring], loop + 1);
    }
    add_ear_floor(b, grid, floor_uv_radius);
}

lk_status lk_layout_create(lk_layout *out, const lk_lattice *lattice, const lk_head *head, lk_error *err) {
    *out = (lk_layout){0};
    builder b = {out, &out->cage, lattice, head, NULL};
    lk_status status;
    LK_TRY(LK_ALLOCATE(b.vertex_after, lattice->half + 1, err));
    LK_TRY(LK_ALLOCATE(out->drawn, MOST_VERTICES, err));
    LK_TRY(LK_ALLOCATE(out->rims, MOST_VERTICES, err));
    LK_TRY(lk_cage_create(b.cage, MOST_VERTICES, MOST_QUADS, err));
    b.cage->vertex_count = b.cage->quad_count = 0;
    add_box(&b);
    for (int i = 0; lattice->open && i < LK_OPENING_COUNT; i++) add_opening(&b, (lk_opening)i);
    out->first_neck_vertex = b.cage->vertex_count;
    add_neck(&b);
    out->first_rim_vertex = b.cage->vertex_count - neck_loop(lattice);
    out->first_ear_quad = b.cage->quad_count;
    add_ear(&b);
done:
    free(b.vertex_after);
    return status;
}

void lk_layout_free(lk_layout *layout) {
    lk_cage_free(&layout->cage);
    free(layout->drawn);
    free(layout->rims);
}
