#include "reconstruct/actor/rig/jaw.h"

#include "core/geometry/pose.h"
#include "core/solve/fit.h"
#include "reconstruct/actor/rig/shapes.h"

enum { MOST_POINTS = 96 };
enum { OPEN, SWING, SLIDE, HINGE_Y, HINGE_Z, UNKNOWNS };

#define SKIN_SLIP_MM 2.0     // of the chin's skin over the bone
#define LEAST_MOTION_MM 2.5f // the chin's own muscle moves it this far
#define LEAST_DROP_MM 10.0f  // that shows where the hinge is

// Points that the bone carries, at rest and in one expression.
typedef struct {
    int count;
    lk_vec3 rest_mm[MOST_POINTS], moved_mm[MOST_POINTS];
    double expected[UNKNOWNS], spreads[UNKNOWNS];
    double noise_mm;
} jaw_fit;

static lk_pose pose_of(const double x[UNKNOWNS]) {
    lk_pose pose = lk_pose_compose(lk_pose_from_turn((double[]){0, x[SWING], 0}),
                                   lk_pose_from_turn((double[]){x[OPEN], 0, 0}));
    const double hinge[3] = {0, x[HINGE_Y], x[HINGE_Z]};
    double turned[3];
    lk_pose_rotate(turned, &pose, hinge);
    for (int i = 0; i < 3; i++) pose.translation_mm[i] = hinge[i] - turned[i] + (i == 2 ? x[SLIDE] : 0);
    return pose;
}

static void jaw_residuals(double *residuals, const double *x, void *context) {
    const jaw_fit *f = context;
    const lk_pose pose = pose_of(x);
    for (int i = 0; i < f->count; i++) {
        const lk_vec3 miss = lk_sub(lk_pose_point(&pose, f->rest_mm[i]), f->moved_mm[i]);
        *residuals++ = miss.x / f->noise_mm, *residuals++ = miss.y / f->noise_mm,
        *residuals++ = miss.z / f->noise_mm;
    }
    for (int i = 0; i < UNKNOWNS; i++) *residuals++ = (x[i] - f->expected[i]) / f->spreads[i];
}

// Skin holds to the bone best between the lip and the chin. Along the jaw's edge it slides.
static bool is_on_chin(const lk_anatomy *a, size_t v) {
    if (a->actor->head.regions[v] != LK_REGION_SKIN || a->from_lip_mm[LK_LOWER][v] > 70 * a->size)
        return false;
    const lk_vec3 middle =
        lk_lerp(lk_anatomy_mark(a, LK_MARK_LOWER_LIP_BOTTOM), lk_anatomy_mark(a, LK_MARK_CHIN), 0.3f);
    return lk_length(lk_sub(lk_anatomy_point(a, NULL, v), middle)) <
           0.7f * lk_length(lk_sub(lk_anatomy_mark(a, LK_MARK_CHIN), middle)) + 4 * a->size;
}

// An even choice of the chin's vertices.
static int choose_chin(uint32_t chosen[MOST_POINTS], const lk_anatomy *a) {
    size_t total = 0, passed = 0;
    int count = 0;
    for (size_t v = 0; v < a->links.vertex_count; v++) total += is_on_chin(a, v);
    for (uint32_t v = 0; v < a->links.vertex_count; v++)
        if (is_on_chin(a, v) && passed++ % (total / MOST_POINTS + 1) == 0) chosen[count++] = v;
    return count;
}

// `hinge_spread_mm` is how far the hinge may move from where `jaw` has it.
static lk_status fit_motion(double x[UNKNOWNS], const lk_anatomy *a, const lk_mandible *jaw, int expression,
                            const uint32_t *chin, int count, double hinge_spread_mm, lk_error *err) {
    // Neighbours slip alike, so together they count as a few points.
    jaw_fit f = {.count = count,
                 .expected = {[HINGE_Y] = jaw->hinge_mm.y, [HINGE_Z] = jaw->hinge_mm.z},
                 .spreads = {1, 1, hinge_spread_mm > 1 ? 0.01 : 20, hinge_spread_mm, hinge_spread_mm},
                 .noise_mm = SKIN_SLIP_MM * sqrt(count / 12.0)};
    for (int i = 0; i < count; i++) {
        f.rest_mm[i] = lk_anatomy_point(a, NULL, chin[i]);
        f.moved_mm[i] = lk_anatomy_point(a, a->actor->shapes[expression].offsets_mm, chin[i]);
    }
    for (int i = 0; i < UNKNOWNS; i++) x[i] = f.expected[i];
    const lk_fit_problem problem = {
        jaw_residuals, &f, UNKNOWNS, 3 * count + UNKNOWNS, (double[]){1e-3, 1e-3, 0.1, 0.1, 0.1}, 0};
    return lk_fit(x, NULL, &problem, err);
}

static lk_vec3 chin_motion(const lk_anatomy *a, int expression) {
    const uint32_t chin = a->actor->head.landmarks[LK_MARK_CHIN];
    return lk_sub(lk_anatomy_point(a, a->actor->shapes[expression].offsets_mm, chin),
                  lk_anatomy_point(a, NULL, chin));
}

// The condyles slide forward as the mouth opens, so the jaw seems to turn about a point below them, near the
// lobes of the ears. The outline's landmarks are vague in depth, so an average head has its say too.
static lk_vec3 hinge_of_landmarks(const lk_anatomy *a) {
    lk_vec3 sum = {0};
    for (const int *mark = (int[]){1, 2, 14, 15, -1}; *mark >= 0; mark++)
        sum = lk_add(sum, lk_anatomy_mark(a, *mark));
    return lk_lerp((lk_vec3){0, sum.y / 4, sum.z / 4 - 15 * a->size},
                   lk_scale((lk_vec3){0, -42, -84}, a->size), 0.6f);
}

lk_status lk_mandible_find(lk_mandible *out, const lk_anatomy *anatomy, const lk_rig_table *table,
                           lk_error *err) {
    const lk_actor *actor = anatomy->actor;
    *out = (lk_mandible){.hinge_mm = hinge_of_landmarks(anatomy), .widest = -1};
    uint32_t chin[MOST_POINTS];
    const int count = choose_chin(chin, anatomy);
    double x[UNKNOWNS];
    float drop_mm = LEAST_DROP_MM * anatomy->size;
    lk_status status = LK_OK;
    if (!count) return lk_fail(err, LK_BAD_INPUT, "the template's chin is not skin");
    for (int e = 0; e < actor->expression_count; e++)
        if (-chin_motion(anatomy, e).y > drop_mm) drop_mm = -chin_motion(anatomy, e).y, out->widest = e;
    if (out->widest >= 0) {
        LK_TRY(fit_motion(x, anatomy, out, out->widest, chin, count, 8, err));
        out->hinge_mm = (lk_vec3){0, (float)x[HINGE_Y], (float)x[HINGE_Z]};
    }
    for (int e = 0; e < actor->expression_count; e++) {
        if (lk_rig_table_holds_jaw(table, actor->shapes[e].name) ||
            lk_length(chin_motion(anatomy, e)) < LEAST_MOTION_MM)
            continue;
        LK_TRY(fit_motion(x, anatomy, out, e, chin, count, 0.01, err));
        // The teeth are a little apart at rest, and can only just close.
        out->motions[e] =
            (lk_mandible_motion){lk_max((float)x[OPEN], -0.01f), (float)x[SWING], (float)x[SLIDE]};
    }
done:
    return status;
}

lk_vec3 lk_mandible_offset(const lk_anatomy *anatomy, const lk_mandible *jaw, lk_mandible_motion motion,
                           size_t vertex) {
    const lk_vec3 p = lk_sub(lk_anatomy_point(anatomy, NULL, vertex), jaw->hinge_mm);
    lk_vec3 moved = lk_rotate(lk_rotation_about((lk_vec3){1, 0, 0}, motion.open_rad), p);
    moved = lk_rotate(lk_rotation_about((lk_vec3){0, 1, 0}, motion.swing_rad), moved);
    moved.z += motion.slide_mm;
    return lk_anatomy_offset(anatomy, p, moved);
}

lk_status lk_mandible_derive_controls(const lk_anatomy *anatomy, const lk_mandible *jaw, lk_error *err) {
    static const struct {
        const char *name;
        lk_mandible_motion motion;
    } controls[] = {{"jawOpen", {0.3f, 0, 0}},
                    {"jawForward", {0.015f, 0, 6}},
                    {"jawLeft", {0.015f, 0.08f, 0}},
                    {"jawRight", {0.015f, -0.08f, 0}}};
    lk_actor *actor = anatomy->actor;
    for (size_t i = 0; i < sizeof controls / sizeof *controls; i++) {
        if (lk_actor_find_shape(actor, controls[i].name) >= 0) continue;
        int shape;
        const lk_status status = lk_shape_add(&shape, actor, err, "%s", controls[i].name);
        if (status) return status;
        for (size_t v = 0; v < lk_anatomy_count(anatomy); v++) {
            const float share = actor->joint_shares[v].share[LK_JOINT_JAW];
            if (share > 0)
                actor->shapes[shape].offsets_mm[v] =
                    lk_scale(lk_mandible_offset(anatomy, jaw, controls[i].motion, v), share);
        }
    }
    return LK_OK;
}
