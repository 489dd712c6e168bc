#include "reconstruct/actor/rig/eyeball.h"

#include "core/memory.h"
#include "core/solve/fit.h"

// An adult's eye varies little with the size of the head.
#define RADIUS_MM 12.2f
#define IRIS_RADIUS_MM 5.9f
#define BULGE_MM 0.9f
#define LID_MM 2.2f // from the ball to the outside of a lid
#define MOST_RETREAT_MM 3.0f

enum { MOST_LID_POINTS = 256 };

float lk_eyeball_reach_mm(const lk_eyeball *ball, float cosine) {
    const float at = acosf(lk_clamp(cosine, -1, 1)) * (LK_CORNEA_STEPS / LK_CORNEA_REACH_RAD);
    if (at >= LK_CORNEA_STEPS) return ball->radius_mm;
    const int step = (int)at;
    return ball->radius_mm + lk_mix(ball->bulges_mm[step], ball->bulges_mm[step + 1], at - (float)step);
}

// The cornea blends into the white just outside the iris.
static void shape_cornea(lk_eyeball *ball) {
    const float edge_rad = 1.2f * asinf(lk_min(ball->iris_radius_mm / ball->radius_mm, 0.65f));
    for (int i = 0; i <= LK_CORNEA_STEPS; i++)
        ball->bulges_mm[i] =
            BULGE_MM *
            powf(lk_max(1 - lk_square((float)i * LK_CORNEA_REACH_RAD / LK_CORNEA_STEPS / edge_rad), 0), 1.5f);
}

typedef struct {
    lk_vec3 expected_mm;
    float spread_mm, radius_mm; // of the centre across the face, and the radius expected
    int lid_count, white_count;
    lk_vec3 lids_mm[MOST_LID_POINTS];
    const lk_vec3 *white_mm;
} ball_fit;

static double distance_mm(lk_vec3 p, const double *centre) {
    return sqrt(pow(p.x - centre[0], 2) + pow(p.y - centre[1], 2) + pow(p.z - centre[2], 2));
}

// The unknowns are the centre and the radius. Errors of neighbours are alike, so each set counts as a few.
static void ball_residuals(double *residuals, const double *x, void *context) {
    const ball_fit *f = context;
    *residuals++ = (x[0] - f->expected_mm.x) / f->spread_mm,
    *residuals++ = (x[1] - f->expected_mm.y) / f->spread_mm;
    *residuals++ = (x[2] - f->expected_mm.z) / 6, *residuals++ = (x[3] - f->radius_mm) / 0.6;
    for (int i = 0; i < f->lid_count; i++)
        *residuals++ = (distance_mm(f->lids_mm[i], x) - x[3] - LID_MM) * sqrt(4.0 / f->lid_count);
    for (int i = 0; i < f->white_count; i++) // a stray point counts for less
        *residuals++ = atan((distance_mm(f->white_mm[i], x) - x[3]) / 0.3) * 2 * sqrt(100.0 / f->white_count);
}

static bool is_lid(const lk_anatomy *a, int eye, size_t v, float reach_mm) {
    return a->actor->head.regions[v] == LK_REGION_SKIN &&
           lk_min(a->from_lid_mm[LK_UPPER][v], a->from_lid_mm[LK_LOWER][v]) < reach_mm &&
           (lk_anatomy_point(a, NULL, v).x < 0) == eye;
}

// The skin that faces away from the ball, as its lining does not.
static bool is_outside(const lk_anatomy *a, const lk_vec3 *normals, lk_vec3 centre_mm, size_t v) {
    return lk_dot(normals[v], lk_unit(lk_anatomy_offset(a, centre_mm, lk_anatomy_point(a, NULL, v)))) > 0.6f;
}

static void gather_lids(ball_fit *f, const lk_anatomy *a, int eye, const lk_vec3 *normals) {
    for (size_t v = 0, found = 0; v < a->links.vertex_count; v++) {
        if (!is_lid(a, eye, v, 4 * a->size) || !is_outside(a, normals, f->expected_mm, v)) continue;
        const lk_vec3 p = lk_anatomy_point(a, NULL, v);
        if (fabsf(p.x - f->expected_mm.x) > 10 * a->size) continue;
        // Once there are enough, later ones take the places of earlier ones less and less often.
        const size_t place = found < MOST_LID_POINTS ? found : found * 2654435761U % (found + 1);
        if (place < MOST_LID_POINTS) f->lids_mm[place] = p;
        f->lid_count = (int)(++found < MOST_LID_POINTS ? found : MOST_LID_POINTS);
    }
}

static float least_clearance_mm(const lk_eyeball *ball, const lk_anatomy *a, int eye, const lk_vec3 *normals,
                                const lk_vec3 *offsets_mm) {
    float least_mm = INFINITY;
    for (size_t v = 0; v < a->links.vertex_count; v++) {
        if (!is_lid(a, eye, v, 20) || !is_outside(a, normals, ball->centre_mm, v)) continue;
        const lk_vec3 out = lk_sub(lk_anatomy_point(a, offsets_mm, v), ball->centre_mm);
        least_mm =
            lk_min(least_mm, lk_length(out) - lk_eyeball_reach_mm(ball, lk_dot(lk_unit(out), ball->gaze)));
    }
    return least_mm;
}

// Moves the ball back until the lids are clear of it. A real eye draws back under shut lids, too.
static void retreat(lk_eyeball *ball, const lk_anatomy *a, int eye, const lk_vec3 *normals) {
    const float farthest_mm = ball->centre_mm.z - MOST_RETREAT_MM;
    for (int e = -1; e < a->actor->expression_count; e++) {
        const lk_vec3 *offsets_mm = e < 0 ? NULL : a->actor->shapes[e].offsets_mm;
        if (e >= 0 && lk_opening_gap_mm(a, eye, offsets_mm) > LK_SHUT_MM) continue;
        while (ball->centre_mm.z > farthest_mm &&
               least_clearance_mm(ball, a, eye, normals, offsets_mm) < 0.15f)
            ball->centre_mm.z -= 0.1f;
    }
}

// The middle of the iris lies a little above the corners, and outside their middle, which the tear duct pulls
// in.
static lk_vec3 expected_centre(const lk_anatomy *a, int eye) {
    const lk_vec3 middle = lk_opening_middle(a, eye);
    const float lid_mm = lk_edge_at(a, &a->edges[eye][LK_LOWER], NULL, middle.x).z;
    return (lk_vec3){middle.x + copysignf(1, middle.x), middle.y + 1.5f, lid_mm - RADIUS_MM};
}

lk_status lk_eyeball_fit(lk_eyeball *out, const lk_anatomy *anatomy, int eye, const lk_eye_evidence *evidence,
                         lk_error *err) {
    const lk_mesh own =
        lk_actor_template_mesh(anatomy->actor, anatomy->actor->head.polygons.mesh.positions_mm);
    ball_fit f = {.expected_mm = expected_centre(anatomy, eye),
                  .spread_mm = 1.2f,
                  .radius_mm = RADIUS_MM * sqrtf(anatomy->size)};
    if (evidence) { // the sitter was asked to look straight ahead
        f.expected_mm.x = evidence->iris_mm.x, f.expected_mm.y = evidence->iris_mm.y, f.spread_mm = 0.8f;
        f.white_count = evidence->count, f.white_mm = evidence->white_mm;
    }
    lk_vec3 *normals;
    lk_status status;
    LK_TRY(LK_ALLOCATE(normals, own.vertex_count, err));
    lk_mesh_normals(normals, &own);
    gather_lids(&f, anatomy, eye, normals);
    double x[4] = {f.expected_mm.x, f.expected_mm.y, f.expected_mm.z, f.radius_mm};
    LK_TRY(lk_fit(x, NULL,
                  &(lk_fit_problem){ball_residuals, &f, 4, 4 + f.lid_count + f.white_count,
                                    (double[]){0.01, 0.01, 0.01, 0.01}, 0},
                  err));
    *out = (lk_eyeball){{(float)x[0], (float)x[1], (float)x[2]},
                        {0, 0, 1},
                        (float)x[3],
                        evidence ? evidence->iris_radius_mm : IRIS_RADIUS_MM,
                        {0}};
    if (evidence) {
        const lk_vec3 aside = lk_scale(lk_sub(evidence->iris_mm, out->centre_mm), 1 / out->radius_mm);
        out->gaze = lk_unit(
            (lk_vec3){aside.x, aside.y, sqrtf(lk_max(1 - aside.x * aside.x - aside.y * aside.y, 0.5f))});
    }
    shape_cornea(out);
    retreat(out, anatomy, eye, normals);
done:
    free(normals);
    return status;
}

typedef struct {
    int count;
    lk_vec3 *points_mm;
} cloud;

static void sphere_residuals(double *residuals, const double *x, void *context) {
    const cloud *c = context;
    for (int i = 0; i < c->count; i++) residuals[i] = distance_mm(c->points_mm[i], x) - x[3];
}

// The cornea is what stands out of the sphere in front.
static void measure_cornea(lk_eyeball *ball, const cloud *c) {
    lk_vec3 sum = {0, 0, 0.01f};
    for (int i = 0; i < c->count; i++) {
        const lk_vec3 out = lk_sub(c->points_mm[i], ball->centre_mm);
        if (lk_unit(out).z > 0.6f)
            sum = lk_add_scaled(sum, lk_unit(out),
                                lk_square(lk_max(lk_length(out) - ball->radius_mm - 0.3f, 0)));
    }
    ball->gaze = lk_unit(sum);
    for (int i = 0; i < c->count; i++) {
        const lk_vec3 out = lk_sub(c->points_mm[i], ball->centre_mm);
        const float at = acosf(lk_clamp(lk_dot(lk_unit(out), ball->gaze), -1, 1)) *
                         (LK_CORNEA_STEPS / LK_CORNEA_REACH_RAD);
        for (int step = 0; step < LK_CORNEA_STEPS && (float)step < at + 1; step++)
            ball->bulges_mm[step] =
                lk_max(ball->bulges_mm[step], at < LK_CORNEA_STEPS ? lk_length(out) - ball->radius_mm : 0);
    }
}

lk_status lk_eyeball_measure(lk_eyeball *out, const lk_anatomy *anatomy, int eye, lk_error *err) {
    cloud c = {0};
    lk_vec3 sum = {0};
    lk_status status;
    LK_TRY(LK_ALLOCATE(c.points_mm, anatomy->links.vertex_count, err));
    for (size_t v = 0; v < anatomy->links.vertex_count; v++)
        if (anatomy->actor->head.regions[v] == LK_REGION_LEFT_EYE + eye)
            sum = lk_add(sum, c.points_mm[c.count++] = lk_anatomy_point(anatomy, NULL, v));
    if (c.count < 4)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "an eyeball of the template has only %d vertices", c.count));
    // Its vertices crowd at the front, where the cornea and the iris are no part of the sphere.
    const lk_vec3 mean = lk_scale(sum, 1 / (float)c.count);
    const int all = c.count;
    for (int i = 0; i < c.count; i++) {
        const lk_vec3 p = c.points_mm[i];
        if (c.count > 8 && p.z > mean.z - 2 && hypotf(p.x - mean.x, p.y - mean.y) < 1.4f * IRIS_RADIUS_MM)
            c.points_mm[i--] = c.points_mm[--c.count], c.points_mm[c.count] = p;
    }
    double x[4] = {mean.x, mean.y, mean.z - 3, RADIUS_MM};
    LK_TRY(lk_fit(
        x, NULL, &(lk_fit_problem){sphere_residuals, &c, 4, c.count, (double[]){0.01, 0.01, 0.01, 0.01}, 0.5},
        err));
    *out = (lk_eyeball){{(float)x[0], (float)x[1], (float)x[2]}, {0, 0, 1}, (float)x[3], IRIS_RADIUS_MM, {0}};
    c.count = all;
    measure_cornea(out, &c);
done:
    free(c.points_mm);
    return status;
}
