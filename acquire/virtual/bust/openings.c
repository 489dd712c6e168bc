#include "acquire/virtual/bust/openings.h"

#include "acquire/virtual/bust/features.h"
#include "acquire/virtual/bust/loops.h"
#include "acquire/virtual/bust/organs.h"

#include <string.h>

enum { LINING_RINGS = 4 };

// The skin is slit along a seam, and its two edges are drawn apart. Sides are indexed: 0 below, 1 above.
typedef struct {
    const lk_curve *seam;
    lk_curve gape; // against x: 0 at the corners and 1 where it is widest
    float shift_mm[2], reach_mm[2];
    bool slides; // over the bare face's shape, as a lid does; else it keeps its depth
    lk_swatch swatch;
    lk_vec2 lining[LINING_RINGS]; // how far back, and how far out of the opening in shifts
} opening;

static const opening eye = {
    &lk_lash_line,
    {{{16.5f, 0}, {20, 0.42f}, {25, 0.86f}, {31, 1}, {38, 0.88f}, {43, 0.5f}, {46, 0}}},
    {-0.6f, 8.3f},
    {6, 12},
    true,
    LK_SWATCH_LID_LINING,
    {{0, 0}, {1.5f, 0}, {10, 0}, {12, -1}}};
static const opening mouth = {&lk_lip_seam,
                              {{{0, 1}, {10, 0.92f}, {18, 0.6f}, {23, 0.17f}, {26, 0.01f}, {27, 0}}},
                              {-9, 3},
                              {38, 16},
                              false,
                              LK_SWATCH_MOUTH_LINING,
                              {{0, 0}, {3, 0.1f}, {12, 1.5f}, {55, -1}}};

static float above_seam_mm(const opening *o, lk_vec3 p) { return p.y - lk_curve_at(o->seam, fabsf(p.x)); }

// 0 for a point that stays where it is. Away from the mouth the pull spreads sideways, as the jaw's does.
static float shift_mm(const opening *o, lk_vec3 p, int side) {
    const float away_mm = fabsf(above_seam_mm(o, p));
    const float gape = lk_curve_at(&o->gape, fabsf(p.x) / (o->slides ? 1 : 1 + away_mm / 20));
    const float fade =
        o->slides ? lk_max(1 - away_mm / o->reach_mm[side], 0) : lk_smoothstep(o->reach_mm[side], 0, away_mm);
    return o->shift_mm[side] * gape * fade * lk_smoothstep(25, 42, p.z);
}

static lk_vec3 draw_apart(const lk_kit *kit, const opening *o, lk_vec3 p, int side) {
    const float shift = shift_mm(o, p, side);
    if (shift == 0) return p;
    return (lk_vec3){p.x, p.y + shift, o->slides ? lk_kit_face(kit, p.x, p.y + shift).at_mm.z : p.z};
}

// Lines the opening behind the piece of its edge between two points of the seam.
static void add_lining(const lk_kit *kit, const opening *o, const lk_vec3 ends[2], int side) {
    lk_vec3 points[LINING_RINGS][2];
    for (int k = 0; k < 2; k++) {
        const lk_vec3 edge = draw_apart(kit, o, ends[k], side);
        for (int ring = 0; ring < LINING_RINGS; ring++)
            points[ring][k] = (lk_vec3){edge.x, edge.y + o->lining[ring].y * (edge.y - ends[k].y),
                                        edge.z - o->lining[ring].x};
    }
    lk_kit_add_sheet(kit, points[0], 2, LINING_RINGS, o->swatch);
}

// The seam parts corner `lone` of the triangle from the other two.
static void slit_triangle(const lk_kit *kit, const opening *o, size_t t, int lone) {
    const lk_mesh *mesh = &kit->bust->mesh;
    uint32_t corner[3], near[2], far[2];
    lk_vec2 uv[3], cut_uv[2], *uvs = kit->bust->uvs + 3 * t;
    lk_vec3 cut[2];
    for (int k = 0; k < 3; k++)
        corner[k] = mesh->triangles[t].corner[(lone + k) % 3], uv[k] = uvs[(lone + k) % 3];
    const lk_vec3 tip = mesh->positions_mm[corner[0]];
    const int side = above_seam_mm(o, tip) > 0;
    for (int k = 0; k < 2; k++) {
        const lk_vec3 other = mesh->positions_mm[corner[k + 1]];
        const float share = above_seam_mm(o, tip) / (above_seam_mm(o, tip) - above_seam_mm(o, other));
        cut[k] = lk_lerp(tip, other, share);
        cut_uv[k] = (lk_vec2){lk_mix(uv[0].x, uv[k + 1].x, share), lk_mix(uv[0].y, uv[k + 1].y, share)};
        near[k] = lk_kit_add_vertex(kit, draw_apart(kit, o, cut[k], side));
        far[k] = lk_kit_add_vertex(kit, draw_apart(kit, o, cut[k], !side));
    }
    mesh->triangles[t] = (lk_triangle){{corner[0], near[0], near[1]}};
    memcpy(uvs, (lk_vec2[]){uv[0], cut_uv[0], cut_uv[1]}, sizeof uv);
    lk_kit_add_triangle(kit, (lk_triangle){{far[0], corner[1], corner[2]}},
                        (lk_vec2[]){cut_uv[0], uv[1], uv[2]});
    lk_kit_add_triangle(kit, (lk_triangle){{far[0], corner[2], far[1]}},
                        (lk_vec2[]){cut_uv[0], uv[2], cut_uv[1]});
    add_lining(kit, o, (lk_vec3[]){cut[0], cut[1]}, side);
    add_lining(kit, o, (lk_vec3[]){cut[1], cut[0]}, !side);
}

static void part_skin(const lk_kit *kit, const opening *o) {
    const lk_mesh *mesh = &kit->bust->mesh;
    for (size_t t = 0; t < kit->bare.triangle_count; t++) {
        int sides[3], moves = 0;
        for (int k = 0; k < 3; k++) {
            const lk_vec3 p = mesh->positions_mm[mesh->triangles[t].corner[k]];
            sides[k] = above_seam_mm(o, p) > 0;
            moves += shift_mm(o, p, sides[k]) != 0;
        }
        if (moves && (sides[0] != sides[1] || sides[0] != sides[2]))
            slit_triangle(kit, o, t, sides[0] == sides[1] ? 2 : sides[0] == sides[2]);
    }
    for (size_t v = 0; v < kit->bare.vertex_count; v++) {
        lk_vec3 *p = &mesh->positions_mm[v];
        *p = draw_apart(kit, o, *p, above_seam_mm(o, *p) > 0);
    }
}

static void add_eyeball(const lk_kit *kit, float x_mm) {
    const float under_lid_mm = 1.9f;
    lk_vec3 centre = lk_kit_face(kit, x_mm, lk_eye_centre_mm.y).at_mm;
    centre.z -= LK_EYE_RADIUS_MM + under_lid_mm;
    lk_organs_add_eyeball(kit, centre, lk_unmoved.rotation);
}

// The teeth of one jaw stand on a circle, whose front is at `front_mm`.
static void add_teeth(const lk_kit *kit, lk_vec3 front_mm, float width_mm) {
    const float arch_mm = 24;
    for (int i = -4; i < 4; i++) {
        const float turn_rad = ((float)i + 0.5f) * width_mm / arch_mm;
        const lk_vec3 along = {sinf(turn_rad), 0, cosf(turn_rad) - 1};
        lk_organs_add_block(
            kit, (lk_oval){lk_add_scaled(front_mm, along, arch_mm), {0.52f * width_mm, 5.5f, 1.8f}}, turn_rad,
            4, LK_SWATCH_TOOTH);
    }
}

void lk_open_eyes(const lk_kit *kit) {
    part_skin(kit, &eye);
    add_eyeball(kit, -lk_eye_centre_mm.x);
    add_eyeball(kit, lk_eye_centre_mm.x);
}

void lk_open_mouth(const lk_kit *kit) {
    part_skin(kit, &mouth);
    const lk_vec3 seam = lk_kit_face(kit, 0, lk_curve_at(&lk_lip_seam, 0)).at_mm;
    add_teeth(kit, lk_add(seam, (lk_vec3){0, 4.2f, -6}), 7.6f);
    add_teeth(kit, lk_add(seam, (lk_vec3){0, -12.6f, -9}), 5.6f);
}

float lk_open_lid_mm(float x_mm, bool upper) {
    return lk_curve_at(eye.seam, x_mm) + eye.shift_mm[upper] * lk_curve_at(&eye.gape, x_mm);
}
