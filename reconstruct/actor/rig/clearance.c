#include "reconstruct/actor/rig/clearance.h"

#include "core/memory.h"
#include "reconstruct/actor/rig/controls.h"
#include "reconstruct/actor/rig/lids.h"
#include "reconstruct/actor/rig/shapes.h"

#define MARGIN_MM 0.3f // for the flat faces between vertices, and the poses between those tried
#define NEAR_MM 9.0f   // no vertex that is farther from the eyeball, open or shut, is lifted
#define BULGE_REACH_MM 8.0f
#define TOUCHING_MM 0.1f
#define TOLERANCE_MM 0.03f

enum { BETWEENS = 3, BLINK_STEPS = 8, GAZE_STEPS = 3, FOLLOWERS = LK_GAZE_COUNT + 2 };

typedef struct {
    uint32_t vertex;
    float least_mm; // that it must stay from the eyeball
    // In the pose at hand, from the eyeball's centre.
    lk_vec3 way;
    float radius_mm, lift_mm;
} lid_vertex;

typedef struct {
    const lk_anatomy *anatomy;
    lk_actor *actor;
    int eye;
    const lk_eyeball *ball;
    int followers[FOLLOWERS]; // the gaze shapes, the widening and the squint: what acts only on open lids
    bool liftable[LK_MAX_BLENDSHAPES];
    float *shares; // lk_lids_share
    size_t near_count;
    lid_vertex *near;
} guard;

static void add_to_lids(const guard *g, int to, int from, float scale) {
    for (size_t v = 0; v < lk_anatomy_count(g->anatomy); v++)
        if (g->shares[v] > 0)
            g->actor->shapes[to].offsets_mm[v] =
                lk_add_scaled(g->actor->shapes[to].offsets_mm[v], g->actor->shapes[from].offsets_mm[v],
                              scale * lk_min(2 * g->shares[v], 1));
}

static lk_status add_corrective(int *out, guard *g, const int *drivers, int count, lk_error *err) {
    const lk_status status = lk_shape_corrective(out, g->actor, drivers, count, err);
    if (!status) g->liftable[*out] = true;
    return status;
}

// `out` gets those that are new, or were made for the other eye, and -1 where scanned ones stand instead.
static lk_status add_betweens(int out[BETWEENS], guard *g, int control, lk_error *err) {
    bool scanned = false;
    for (const lk_blendshape *shape = g->actor->shapes; shape < g->actor->shapes + g->actor->shape_count;
         shape++)
        scanned |= shape->drive == LK_DRIVE_BETWEEN && shape->drivers[0] == control && shape->expression >= 0;
    lk_status status = LK_OK;
    for (int i = 0; i < BETWEENS && !status; i++) {
        const float step = 1.0f / (BETWEENS + 1), at = (float)(i + 1) * step;
        out[i] = -1;
        if (!scanned)
            status = lk_shape_between(&out[i], g->actor, control, (float[]){at - step, at, at + step}, err);
        if (!status && !scanned) g->liftable[out[i]] = true;
    }
    return status;
}

// The pose's position of a vertex, from the eyeball's centre along the stage's axes.
static lk_vec3 posed(const guard *g, const int *active, int count, const float *weights, uint32_t v) {
    lk_vec3 out =
        lk_sub(g->actor->head.polygons.mesh.positions_mm[v], g->actor->joints_mm[LK_JOINT_LEFT_EYE + g->eye]);
    for (int i = 0; i < count; i++)
        out = lk_add_scaled(out, g->actor->shapes[active[i]].offsets_mm[v], weights[active[i]]);
    return out;
}

static float rest_clearance_mm(const guard *g, const lk_vec3 *offsets_mm, size_t v) {
    const lk_vec3 out = lk_sub(lk_anatomy_point(g->anatomy, offsets_mm, v), g->ball->centre_mm);
    return lk_length(out) - lk_eyeball_reach_mm(g->ball, lk_dot(lk_unit(out), g->ball->gaze));
}

// What touches the ball at rest is a lid's lining, which seals the gap and may sink in unseen.
static void choose_near(guard *g, int control) {
    const lk_blendshape *shape = &g->actor->shapes[control];
    g->near_count = 0;
    for (uint32_t v = 0; v < lk_anatomy_count(g->anatomy); v++) {
        if (g->shares[v] <= 0) continue;
        const float at_rest_mm = rest_clearance_mm(g, NULL, v),
                    moved_mm = rest_clearance_mm(g, shape->offsets_mm, v);
        const bool skin = g->actor->head.regions[v] == LK_REGION_SKIN,
                   added = v >= g->actor->template_vertex_count;
        // A socket that was added must keep its hold within the ball.
        if (lk_min(at_rest_mm, moved_mm) > NEAR_MM ||
            (added && at_rest_mm < rest_clearance_mm(g, NULL, g->anatomy->riders[v].vertex) - 0.1f))
            continue;
        const float least_mm =
            lk_min(g->liftable[control] ? at_rest_mm : lk_min(at_rest_mm, moved_mm), MARGIN_MM);
        g->near[g->near_count++] =
            (lid_vertex){v, skin && at_rest_mm > TOUCHING_MM ? least_mm : -INFINITY, .lift_mm = 0};
    }
}

// A lid bulges smoothly over what it rides on, and keeps its thickness.
static void spread_lack(const guard *g, lk_vec3 way, float lack_mm) {
    const float per_reach = lk_square(g->ball->radius_mm / BULGE_REACH_MM);
    for (lid_vertex *v = g->near; v < g->near + g->near_count; v++) {
        const float away = 2 * (1 - lk_dot(v->way, way)) * per_reach;
        if (away < 1) v->lift_mm = lk_max(v->lift_mm, lack_mm * lk_square(1 - away));
    }
}

// Lifts each vertex that is too near, by the least change to the shapes that are on.
static void lift_pose(const guard *g, lk_actor_pose pose, float up, float in) {
    const float looks[LK_GAZE_COUNT] = {
        [LK_GAZE_UP] = up, [LK_GAZE_DOWN] = -up, [LK_GAZE_IN] = in, [LK_GAZE_OUT] = -in};
    lk_vec3 turn_deg = {0};
    for (int i = 0; i < LK_GAZE_COUNT; i++) {
        pose.weights[g->followers[i]] = lk_max(looks[i], 0);
        turn_deg = lk_add_scaled(turn_deg, lk_gaze_shapes[g->eye][i].turn_deg, lk_max(looks[i], 0));
    }
    const lk_vec3 gaze = lk_rotate(lk_rotation_from_degrees(turn_deg),
                                   lk_rotate(g->anatomy->stage_from_face.rotation, g->ball->gaze));
    const float swell = 1 + 0.02f * fabsf(up * in); // two turns added as shapes make the ball a little larger
    float weights[LK_MAX_BLENDSHAPES], freedom = 0;
    int active[LK_MAX_BLENDSHAPES], count = 0;
    lk_actor_weights(weights, g->actor, &pose);
    for (int s = 0; s < g->actor->shape_count; s++)
        if (weights[s] != 0) active[count++] = s, freedom += g->liftable[s] ? lk_square(weights[s]) : 0;
    if (freedom == 0) return;
    lid_vertex *end = g->near + g->near_count;
    for (lid_vertex *v = g->near; v < end; v++) {
        const lk_vec3 out = posed(g, active, count, weights, v->vertex);
        v->radius_mm = lk_length(out), v->way = lk_unit(out), v->lift_mm = 0;
    }
    for (const lid_vertex *v = g->near; v < end; v++) {
        if (v->radius_mm - v->least_mm > swell * (g->ball->radius_mm + g->ball->bulges_mm[0])) continue;
        const float lack_mm =
            swell * lk_eyeball_reach_mm(g->ball, lk_dot(v->way, gaze)) + v->least_mm - v->radius_mm;
        if (lack_mm > v->lift_mm + TOLERANCE_MM) spread_lack(g, v->way, lack_mm);
    }
    for (int k = 0; k < count; k++)
        for (const lid_vertex *v = g->near; v < end && g->liftable[active[k]]; v++) {
            lk_vec3 *offset_mm = &g->actor->shapes[active[k]].offsets_mm[v->vertex];
            *offset_mm = lk_add_scaled(*offset_mm, v->way, v->lift_mm * weights[active[k]] / freedom);
        }
}

// Over all gazes, and if `control` is `on` all its weights. The poses at which shapes peak go first, and do
// most of the work.
static void lift(const guard *g, lk_actor_pose pose, int control, bool on) {
    for (int pass = 0; pass < 3; pass++)
        for (int step = on ? BLINK_STEPS : 0; step >= 0; step -= pass < 2 ? 2 : 1) {
            const int reach = (int[]){0, 1, GAZE_STEPS}[pass];
            pose.weights[control] = (float)step / BLINK_STEPS;
            for (int up = -reach; up <= reach; up++)
                for (int in = -reach; in <= reach; in++)
                    lift_pose(g, pose, (float)up / (float)lk_max_int(reach, 1),
                              (float)in / (float)lk_max_int(reach, 1));
        }
}

static bool shuts_eye(const guard *g, int s) {
    const lk_blendshape *shape = &g->actor->shapes[s];
    for (int i = 0; i < FOLLOWERS; i++)
        if (s == g->followers[i] || s == g->actor->shapes[g->followers[i]].expression) return false;
    return shape->drive == LK_DRIVE_CONTROL && lk_opening_gap_mm(g->anatomy, g->eye, shape->offsets_mm) <
                                                   0.2f * lk_opening_gap_mm(g->anatomy, g->eye, NULL);
}

static lk_status guard_open_eye(guard *g, lk_error *err) {
    const int count = g->actor->shape_count,
              blink = lk_shape_find(g->actor, "eyeBlink%s", lk_side_names[g->eye]);
    lk_status status = LK_OK;
    // The gaze shapes are finished first, since shut lids must undo them exactly to stay together.
    choose_near(g, blink);
    lift(g, lk_actor_at_rest, blink, false);
    for (int i = 0; i < LK_GAZE_COUNT; i++) g->liftable[g->followers[i]] = false;
    for (int s = 0, betweens[BETWEENS], made; s < count; s++) {
        if (s != blink && !shuts_eye(g, s)) continue;
        g->liftable[s] = s >= g->actor->expression_count;
        LK_TRY(add_betweens(betweens, g, s, err));
        for (int i = 0; i < (s == blink ? FOLLOWERS : LK_GAZE_COUNT); i++) {
            LK_TRY(add_corrective(&made, g, (int[]){s, g->followers[i]}, 2, err));
            add_to_lids(g, made, g->followers[i], -1);
        }
        choose_near(g, s);
        lift(g, lk_actor_at_rest, s, true);
    }
done:
    return status;
}

// At rest the eye is shut, so the followers do their work through correctives with the opening, and a blink
// takes back all that the opening does.
static lk_status guard_shut_eye(guard *g, lk_error *err) {
    const int open = lk_shape_find(g->actor, "eyeOpen%s", lk_side_names[g->eye]),
              blink = lk_shape_find(g->actor, "eyeBlink%s", lk_side_names[g->eye]);
    lk_actor_pose opened = lk_actor_at_rest;
    int betweens[BETWEENS], with_open[FOLLOWERS], count = 0, made;
    lk_status status;
    g->liftable[open] = g->actor->shapes[open].expression < 0, opened.weights[open] = 1;
    LK_TRY(add_betweens(betweens, g, open, err));
    for (int i = 0; i < FOLLOWERS; i++) {
        if (g->actor->shapes[g->followers[i]].expression >= 0) continue; // it was scanned from shut, too
        LK_TRY(add_corrective(&made, g, (int[]){open, g->followers[i]}, 2, err));
        for (size_t v = 0; v < lk_anatomy_count(g->anatomy); v++) {
            lk_vec3 *offset_mm = &g->actor->shapes[g->followers[i]].offsets_mm[v];
            if (g->shares[v] > 0)
                g->actor->shapes[made].offsets_mm[v] = *offset_mm, *offset_mm = (lk_vec3){0};
        }
        with_open[count++] = made, g->liftable[g->followers[i]] = false;
    }
    choose_near(g, open);
    lift(g, lk_actor_at_rest, open, true);
    for (int i = 0; i < count; i++) {
        LK_TRY(add_corrective(&made, g, (int[]){with_open[i], blink}, 2, err));
        add_to_lids(g, made, with_open[i], -1);
        g->liftable[with_open[i]] = false;
    }
    LK_TRY(lk_shape_corrective(&made, g->actor, (int[]){open, blink}, 2, err));
    LK_TRY(lk_shape_mix_one(g->actor, made, open, -1, NULL, err));
    LK_TRY(add_betweens(betweens, g, blink, err));
    for (int i = 0; i < BETWEENS && betweens[i] >= 0; i++) {
        LK_TRY(add_corrective(&made, g, (int[]){open, betweens[i]}, 2, err));
        g->liftable[betweens[i]] = false;
    }
    g->liftable[open] = false;
    lift(g, opened, blink, true);
done:
    return status;
}

lk_status lk_clearance_keep(const lk_anatomy *anatomy, int eye, const lk_eyeball *ball, lk_error *err) {
    guard g = {.anatomy = anatomy, .actor = anatomy->actor, .eye = eye, .ball = ball};
    for (int i = 0; i < LK_GAZE_COUNT; i++) {
        g.followers[i] = lk_actor_find_shape(g.actor, lk_gaze_shapes[eye][i].name);
        g.liftable[g.followers[i]] = g.followers[i] >= g.actor->expression_count;
    }
    g.followers[LK_GAZE_COUNT] = lk_shape_find(g.actor, "eyeWide%s", lk_side_names[eye]);
    g.followers[LK_GAZE_COUNT + 1] = lk_shape_find(g.actor, "eyeSquint%s", lk_side_names[eye]);
    lk_status status;
    LK_TRY(LK_ALLOCATE(g.shares, lk_anatomy_count(anatomy), err));
    LK_TRY(LK_ALLOCATE(g.near, lk_anatomy_count(anatomy), err));
    for (size_t v = 0; v < lk_anatomy_count(anatomy); v++) g.shares[v] = lk_lids_share(anatomy, eye, v);
    status = lk_lids_rest_shut(anatomy, eye) ? guard_shut_eye(&g, err) : guard_open_eye(&g, err);
done:
    free(g.shares), free(g.near);
    return status;
}
