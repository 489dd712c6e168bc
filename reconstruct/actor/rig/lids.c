#include "reconstruct/actor/rig/lids.h"

#include "core/memory.h"
#include "reconstruct/actor/rig/controls.h"
#include "reconstruct/actor/rig/shapes.h"

#include <string.h>

#define SLIT_MM 0.3f
#define OVERLAP_MM 0.7f // of shut lids, so that no light passes between them

// Angles are about the line through the eyeball's centre from side to side, and positive upward.
typedef struct {
    float raise_rad[2]; // of the middle of each lid
    float narrow[2];    // the share of the gap that each crosses
    float swing_rad;    // of both, to the left
} lid_move;

static const lid_move blinking = {.narrow = {0.86f, 0.14f}};

typedef struct {
    const lk_anatomy *anatomy;
    int eye;
    const lk_eyeball *ball;
    const lk_vec3 *start_mm; // the offsets of the shape that they move from, or NULL for the neutral
    float gap_rad;           // in the middle at rest, or 0 if they are shut
} lids;

// How much of the upper lid's movement and of the lower's reaches a vertex.
static lk_vec2 shares_at(const lk_anatomy *a, int eye, size_t v) {
    const lk_region region = a->actor->head.regions[v];
    const uint32_t skin = a->riders[v].vertex;
    const float upper_mm = a->from_lid_mm[LK_UPPER][skin] / a->size,
                lower_mm = a->from_lid_mm[LK_LOWER][skin] / a->size;
    const float upper_reach_mm = 19, lower_reach_mm = 12;
    if (region == LK_REGION_LEFT_EYE || region == LK_REGION_RIGHT_EYE ||
        lk_min(upper_mm, lower_mm) > upper_reach_mm || (lk_anatomy_point(a, NULL, skin).x < 0) != eye)
        return (lk_vec2){0, 0};
    const float upper = lk_smoothstep(0.4f, 0.6f, (lower_mm + 1e-3f) / (upper_mm + lower_mm + 2e-3f));
    return (lk_vec2){upper * lk_smoothstep(upper_reach_mm, 1.5f, upper_mm),
                     (1 - upper) * lk_smoothstep(lower_reach_mm, 1.5f, lower_mm)};
}

float lk_lids_share(const lk_anatomy *anatomy, int eye, size_t vertex) {
    const lk_vec2 shares = shares_at(anatomy, eye, vertex);
    return shares.x + shares.y;
}

// A point's angle, and its distance from the line.
static lk_vec2 polar(const lids *l, lk_vec3 p) {
    const lk_vec3 out = lk_sub(p, l->ball->centre_mm);
    return (lk_vec2){atan2f(out.y, out.z), hypotf(out.y, out.z)};
}

// 1 in the middle of the lids, down to 0 at their corners.
static float arch(const lids *l, float x_mm) {
    const lk_margin *edge = &l->anatomy->edges[l->eye][LK_UPPER];
    const float first_mm = lk_anatomy_point(l->anatomy, NULL, edge->vertices[0]).x,
                last_mm = lk_anatomy_point(l->anatomy, NULL, edge->vertices[edge->count - 1]).x;
    const float along = lk_clamp((x_mm - first_mm) / lk_max(last_mm - first_mm, 1), 0, 1);
    return 4 * along * (1 - along);
}

// How the lids' edges move at `x_mm`, in the vertex's shares of them: along their arc, away from the line,
// and as a share of the swing. `radius_mm` becomes the edge's distance from the line.
static lk_vec3 edge_motion(float *radius_mm, const lids *l, const lid_move *move, lk_vec2 shares,
                           float x_mm) {
    const lk_margin *edges = l->anatomy->edges[l->eye];
    const lk_vec2 upper = polar(l, lk_edge_at(l->anatomy, &edges[LK_UPPER], l->start_mm, x_mm));
    const lk_vec2 lower = polar(l, lk_edge_at(l->anatomy, &edges[LK_LOWER], l->start_mm, x_mm));
    // Open lids move most where they are farthest apart, and so keep their outline.
    const float middle =
        l->gap_rad > 0 ? lk_mix(lk_clamp((upper.x - lower.x) / l->gap_rad, 0, 1.1f), arch(l, x_mm), 0.3f)
                       : arch(l, x_mm);
    const float gap_rad =
        lk_max(upper.x - lower.x + OVERLAP_MM / l->ball->radius_mm * sqrtf(arch(l, x_mm)), 0);
    const float crossed = shares.x * move->narrow[LK_UPPER] - shares.y * move->narrow[LK_LOWER];
    const float raised_rad =
        middle * (shares.x * move->raise_rad[LK_UPPER] + shares.y * move->raise_rad[LK_LOWER]);
    *radius_mm = lk_mix(lower.y, upper.y, shares.x / (shares.x + shares.y));
    return (lk_vec3){*radius_mm * (raised_rad - crossed * gap_rad), crossed * (lower.y - upper.y),
                     middle * (shares.x + shares.y)};
}

static lk_vec3 move_vertex(const lids *l, const lid_move *move, size_t v, lk_vec2 shares) {
    const lk_anatomy *a = l->anatomy;
    const uint32_t skin = a->riders[v].vertex;
    const lk_vec3 p = lk_anatomy_point(a, l->start_mm, v), centre = l->ball->centre_mm,
                  held = lk_anatomy_point(a, l->start_mm, skin);
    // Skin feels a wider stretch of the edge the farther it lies from it, so the corners leave no fold.
    const float away_mm =
        lk_max(lk_min(a->from_lid_mm[LK_UPPER][skin], a->from_lid_mm[LK_LOWER][skin]) - 1, 0);
    lk_vec3 motion = {0};
    float edge_mm = 0;
    for (int i = -3; i <= 3; i++) {
        const float weight = (float)(4 - abs(i)) / 16;
        float radius_mm;
        motion = lk_add_scaled(
            motion, edge_motion(&radius_mm, l, move, shares, held.x + 0.4f * (float)i * away_mm), weight);
        edge_mm += weight * radius_mm;
    }
    lk_vec2 at = polar(l, p);
    at.x += motion.x /
            lk_max(lk_mix(edge_mm, lk_max(polar(l, held).y, edge_mm), lk_smoothstep(0, 4, away_mm)), 1);
    at.y += motion.y;
    const lk_vec3 moved = {p.x - centre.x, at.y * sinf(at.x), at.y * cosf(at.x)};
    const lk_rotation swing = lk_rotation_about((lk_vec3){0, 1, 0}, move->swing_rad * motion.z);
    return lk_anatomy_offset(a, p, lk_add(centre, lk_rotate(swing, moved)));
}

// Adds the control unless the actor has it. With no `move` it does nothing by itself.
static lk_status derive(int *out, const lids *l, const char *name, const char *side, const lid_move *move,
                        lk_error *err) {
    lk_actor *actor = l->anatomy->actor;
    if ((*out = lk_shape_find(actor, "%s%s", name, side)) >= 0) return LK_OK;
    const lk_status status = lk_shape_add(out, actor, err, "%s%s", name, side);
    for (size_t v = 0; !status && move && v < lk_anatomy_count(l->anatomy); v++) {
        const lk_vec2 shares = shares_at(l->anatomy, l->eye, v);
        if (shares.x + shares.y > 0) actor->shapes[*out].offsets_mm[v] = move_vertex(l, move, v, shares);
    }
    return status;
}

// The edges of the lids are the hardest skin to follow, so a blink that was cut from a scan may leave a slit.
static lk_status seal(const lids *l, const lk_blendshape *blink, lk_error *err) {
    const lk_anatomy *a = l->anatomy;
    const lk_margin *upper = &a->edges[l->eye][LK_UPPER];
    float widest_mm = 0;
    for (int i = 0; i < upper->count; i++) {
        const lk_vec3 p = lk_anatomy_point(a, blink->offsets_mm, upper->vertices[i]);
        widest_mm =
            lk_max(widest_mm, p.y - lk_edge_at(a, &a->edges[l->eye][LK_LOWER], blink->offsets_mm, p.x).y);
    }
    if (widest_mm < SLIT_MM) return LK_OK;
    lk_vec3 *start_mm;
    if (LK_ALLOCATE(start_mm, lk_anatomy_count(a), err)) return LK_NO_MEMORY;
    memcpy(start_mm, blink->offsets_mm, lk_anatomy_count(a) * sizeof *start_mm);
    const lids scanned = {a, l->eye, l->ball, start_mm, 0};
    for (size_t v = 0; v < lk_anatomy_count(a); v++) {
        const lk_vec2 shares = shares_at(a, l->eye, v);
        if (shares.x + shares.y > 0)
            blink->offsets_mm[v] = lk_add(start_mm[v], move_vertex(&scanned, &blinking, v, shares));
    }
    free(start_mm);
    return LK_OK;
}

// About the stage's axes, as the eye's joint turns it.
static void turn_eyeball(const lids *l, int shape, lk_vec3 turn_deg) {
    const lk_actor *actor = l->anatomy->actor;
    const lk_rotation turn = lk_rotation_from_degrees(turn_deg);
    for (size_t v = 0; v < lk_anatomy_count(l->anatomy); v++) {
        if (actor->head.regions[v] != LK_REGION_LEFT_EYE + l->eye) continue;
        const lk_vec3 out =
            lk_sub(actor->head.polygons.mesh.positions_mm[v], actor->joints_mm[LK_JOINT_LEFT_EYE + l->eye]);
        actor->shapes[shape].offsets_mm[v] = lk_sub(lk_rotate(turn, out), out);
    }
}

static lk_status derive_gaze(const lids *l, bool shut, lk_error *err) {
    const lk_actor *actor = l->anatomy->actor;
    const bool own = lk_anatomy_has(l->anatomy, LK_REGION_LEFT_EYE + l->eye);
    // The upper lid keeps its place on the iris, and the lower follows a little. It must not shut a narrow
    // eye.
    const float most_drop_rad =
        0.15f + 0.35f * (shut ? 9 : lk_opening_gap_mm(l->anatomy, l->eye, NULL)) / l->ball->radius_mm;
    for (int g = 0; g < LK_GAZE_COUNT; g++) {
        const lk_gaze_shape *gaze = &lk_gaze_shapes[l->eye][g];
        const lk_vec3 turn_rad = lk_scale(gaze->turn_deg, LK_PI / 180);
        const lid_move follow = {
            {lk_max(-turn_rad.x * (turn_rad.x < 0 ? 0.5f : 0.7f), -most_drop_rad), -0.25f * turn_rad.x},
            .swing_rad = 0.1f * turn_rad.y};
        int shape;
        const lk_status status = derive(&shape, l, gaze->name, "", &follow, err);
        if (status) return status;
        const int expression = actor->shapes[shape].expression;
        if (!own || shape != expression) turn_eyeball(l, shape, gaze->turn_deg);
        if (!own && expression >= 0) turn_eyeball(l, expression, gaze->turn_deg);
    }
    return LK_OK;
}

lk_status lk_lids_derive_controls(const lk_anatomy *anatomy, int eye, const lk_eyeball *ball, lk_error *err) {
    lids l = {anatomy, eye, ball, NULL, 0};
    const char *side = lk_side_names[eye];
    const bool shut = lk_lids_rest_shut(anatomy, eye);
    const float mm = 1 / (ball->radius_mm + 2);
    // Shut lids meet below the middle of the eye, wherever that is, and part to just cover the top of the
    // iris.
    const float seam_rad =
        polar(&l, lk_edge_at(anatomy, &anatomy->edges[eye][LK_UPPER], NULL, ball->centre_mm.x)).x;
    if (!shut)
        l.gap_rad = seam_rad -
                    polar(&l, lk_edge_at(anatomy, &anatomy->edges[eye][LK_LOWER], NULL, ball->centre_mm.x)).x;
    const lid_move opening = {.raise_rad = {lk_clamp(4.6f * mm - seam_rad, 5 * mm, 9 * mm),
                                            lk_clamp(-5.2f * mm - seam_rad, -3.5f * mm, -mm)}};
    int shape;
    lk_status status;
    if (shut) LK_TRY(derive(&shape, &l, "eyeOpen", side, &opening, err));
    LK_TRY(derive(&shape, &l, "eyeBlink", side, shut ? NULL : &blinking, err));
    const lk_blendshape *blink = &anatomy->actor->shapes[shape];
    if (!shut && blink->expression >= 0 && blink->expression != shape) LK_TRY(seal(&l, blink, err));
    LK_TRY(derive(&shape, &l, "eyeWide", side, &(lid_move){.raise_rad = {2.4f * mm, -0.6f * mm}}, err));
    LK_TRY(derive(&shape, &l, "eyeSquint", side,
                  shut ? &(lid_move){.raise_rad = {-mm, 2.5f * mm}} : &(lid_move){.narrow = {0.12f, 0.28f}},
                  err));
    LK_TRY(derive_gaze(&l, shut, err));
done:
    return status;
}
