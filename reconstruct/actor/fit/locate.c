// Every sharp rise of the surface is tried as the nose, turned every way, and the best few tries are refined.
#include "reconstruct/actor/fit/locate.h"

#include "core/memory.h"
#include "core/solve/symmetric.h"
#include "reconstruct/actor/fit/anatomy.h"

enum {
    CLOUD = 3000,
    FACE = 400,
    FEW = 60,
    NOSES = 10,
    ROLLS = 10,
    TRIES = NOSES * ROLLS,
    FINALISTS = 6,
    UNKNOWNS = 7
};
static const float NOSE_MM = 28, LEAST_SCALE = 0.72f, MOST_SCALE = 1.35f;

typedef struct {
    lk_oriented cloud[CLOUD], face[FACE], noses[NOSES];
    lk_spot spots[CLOUD];
    float rises_mm[CLOUD];
    lk_whereabouts tries[TRIES];
    int face_count;
    lk_vec3 tip_mm; // the head's
} search;

static void scatter(search *s, const lk_mesh *mesh, const lk_vec3 *normals) {
    lk_spots_spread(s->spots, CLOUD, mesh, 1);
    for (int i = 0; i < CLOUD; i++) s->cloud[i] = lk_spot_on(&s->spots[i], mesh->positions_mm, normals);
}

// From the brows to the chin, and as wide as the eyes. The nose counts thrice, as it best tells a face from a
// ball.
static lk_status sample_face(search *s, const lk_template *head, lk_error *err) {
    const lk_vec3 bridge = lk_mark_mm(head, LK_MARK_NOSE_BRIDGE), chin = lk_mark_mm(head, LK_MARK_CHIN);
    lk_mesh face;
    lk_vec3 *normals = NULL;
    lk_status status;
    s->tip_mm = lk_mark_mm(head, LK_MARK_NOSE_TIP);
    LK_TRY(lk_mesh_of_region(&face, &head->polygons.mesh, head->regions, LK_REGION_SKIN, err));
    LK_TRY(LK_ALLOCATE(normals, face.vertex_count, err));
    lk_mesh_normals(normals, &face);
    size_t kept = 0;
    for (size_t t = 0; t < face.triangle_count; t++) {
        const lk_vec3 at = face.positions_mm[face.triangles[t].corner[0]];
        if (fabsf(at.x - bridge.x) < 52 && at.y < bridge.y + 35 && at.y > chin.y && at.z > bridge.z - 45 &&
            normals[face.triangles[t].corner[0]].z > 0.1f)
            face.triangles[kept++] = face.triangles[t];
    }
    if (!(face.triangle_count = kept)) goto done;
    scatter(s, &face, normals);
    for (int i = 0; i < CLOUD && s->face_count < FACE; i++) {
        const lk_oriented at = s->cloud[i * 1153 % CLOUD]; // so that the first few are spread too
        if (i % 3 == 0 || lk_length(lk_sub(at.point_mm, s->tip_mm)) < NOSE_MM) s->face[s->face_count++] = at;
    }
done:
    lk_mesh_free(&face), free(normals);
    return status;
}

// How far a point stands out of its surroundings, and the way that they face.
static float rise_mm(lk_vec3 *facing, const search *s, lk_vec3 at_mm, float radius_mm) {
    lk_vec3 sum = {0}, normals = {0};
    float count = 1e-6f;
    for (int j = 0; j < CLOUD; j++) {
        const lk_vec3 away = lk_sub(at_mm, s->cloud[j].point_mm);
        if (lk_dot(away, away) < lk_square(radius_mm))
            sum = lk_add(sum, away), normals = lk_add(normals, s->cloud[j].normal), count++;
    }
    *facing = lk_unit(normals);
    return lk_dot(sum, normals) / lk_square(count); // a thin thing's two sides cancel, so an ear is no nose
}

static void find_noses(search *s) {
    lk_vec3 facing;
    for (int i = 0; i < CLOUD; i++) s->rises_mm[i] = rise_mm(&facing, s, s->cloud[i].point_mm, NOSE_MM);
    for (int n = 0; n < NOSES; n++) {
        int best = 0;
        for (int i = 0; i < CLOUD; i++)
            if (s->rises_mm[i] > s->rises_mm[best]) best = i;
        s->noses[n].point_mm = s->cloud[best].point_mm;
        (void)rise_mm(&s->noses[n].normal, s, s->noses[n].point_mm, 2 * NOSE_MM);
        for (int i = 0; i < CLOUD; i++)
            if (lk_length(lk_sub(s->cloud[i].point_mm, s->noses[n].point_mm)) < 20)
                s->rises_mm[i] = -INFINITY;
    }
}

static lk_whereabouts first_guess(const search *s, lk_oriented nose, int roll) {
    lk_vec3 right, up;
    lk_tangents(&right, &up, nose.normal);
    const float angle_rad = 2 * LK_PI * (float)roll / ROLLS;
    up = lk_add_scaled(lk_scale(up, cosf(angle_rad)), right, sinf(angle_rad));
    const lk_vec3 from[3] = {s->tip_mm, lk_add(s->tip_mm, (lk_vec3){0, 10, 0}),
                             lk_add(s->tip_mm, (lk_vec3){0, 0, 10})};
    const lk_vec3 to[3] = {nose.point_mm, lk_add_scaled(nose.point_mm, up, 10),
                           lk_add_scaled(nose.point_mm, nose.normal, 10)};
    return (lk_whereabouts){lk_pose_fit(NULL, to, from, NULL, 3), 1, 1};
}

static lk_vec3 place(const lk_whereabouts *w, lk_vec3 point_mm) {
    return lk_pose_point(&w->pose, lk_scale(point_mm, (float)w->scale));
}

// `step` is a turn, a shift and a growth about the tip.
static void advance(lk_whereabouts *w, const double step[UNKNOWNS], lk_vec3 own_tip_mm) {
    const lk_vec3 tip_mm =
        lk_add(place(w, own_tip_mm), (lk_vec3){(float)step[3], (float)step[4], (float)step[5]});
    w->pose = lk_pose_compose(lk_pose_from_turn(step), w->pose);
    w->scale = lk_clamp((float)(w->scale * (1 + step[6])), LEAST_SCALE, MOST_SCALE);
    const lk_vec3 gap = lk_sub(tip_mm, place(w, own_tip_mm));
    w->pose.translation_mm[0] += gap.x, w->pose.translation_mm[1] += gap.y,
        w->pose.translation_mm[2] += gap.z;
}

// One step of point-to-plane matching on the first `count` samples. The misfit is that before the step.
static void improve(lk_whereabouts *w, const search *s, const lk_fit_surface *surface, int count,
                    float stiff_size) {
    double matrix[UNKNOWNS][UNKNOWNS] = {{0}}, step[UNKNOWNS] = {0};
    const lk_vec3 tip_mm = place(w, s->tip_mm);
    const float size = (float)w->scale;
    float misfit = 0;
    for (int i = 0; i < count; i++) {
        const lk_oriented from = {place(w, s->face[i].point_mm),
                                  lk_pose_direction(&w->pose, s->face[i].normal)};
        lk_oriented to;
        misfit++;
        if (!lk_fit_surface_match(&to, surface, from, 14 * size)) continue;
        const lk_vec3 gap = lk_sub(to.point_mm, from.point_mm), arm = lk_sub(from.point_mm, tip_mm),
                      turn = lk_cross(arm, to.normal);
        const float weight = 1 / (1 + lk_dot(gap, gap) / lk_square(4 * size));
        misfit -= weight * lk_square(lk_max(lk_dot(from.normal, to.normal), 0));
        const double row[UNKNOWNS] = {
            turn.x, turn.y, turn.z, to.normal.x, to.normal.y, to.normal.z, lk_dot(arm, to.normal)};
        for (int j = 0; j < UNKNOWNS; j++) {
            step[j] += weight * row[j] * lk_dot(gap, to.normal);
            for (int k = 0; k < UNKNOWNS; k++) matrix[j][k] += weight * row[j] * row[k];
        }
    }
    w->misfit = misfit / (float)count;
    for (int j = 0; j < UNKNOWNS; j++) matrix[j][j] += count * (j < 3 ? 5 : j < 6 ? 0.005 : stiff_size);
    if (lk_symmetric_solve(step, matrix[0], UNKNOWNS)) advance(w, step, s->tip_mm);
}

static int by_misfit(const void *a, const void *b) {
    const float first = ((const lk_whereabouts *)a)->misfit, second = ((const lk_whereabouts *)b)->misfit;
    return (first > second) - (first < second);
}

static bool guess_from_pins(lk_whereabouts *out, const lk_template *head, const lk_pins *pins) {
    lk_vec3 from[LK_MAX_PINS], to[LK_MAX_PINS];
    float widest_mm2 = 0;
    for (int i = 0; pins && i < pins->count; i++) {
        from[i] = head->polygons.mesh.positions_mm[pins->pins[i].vertex], to[i] = pins->pins[i].target_mm;
        for (uint32_t j = 1; j < (uint32_t)i; j++)
            widest_mm2 =
                lk_max(widest_mm2, lk_length(lk_triangle_area(from, (lk_triangle){{0, j, (uint32_t)i}})));
    }
    if (widest_mm2 < 800) return false;
    *out = (lk_whereabouts){lk_pose_fit(NULL, to, from, NULL, (size_t)pins->count), 1, 1};
    return true;
}

lk_status lk_face_locate(lk_whereabouts *out, const lk_template *head, const lk_fit_surface *surface,
                         const lk_pins *pins, const lk_job *job, lk_error *err) {
    search *s;
    lk_status status;
    *out = (lk_whereabouts){lk_pose_identity, 1, 1};
    LK_TRY(LK_ALLOCATE(s, 1, err));
    LK_TRY(sample_face(s, head, err));
    if (s->face_count < FEW || !surface->mesh.triangle_count) goto done;
    const bool pinned = guess_from_pins(s->tries, head, pins);
    const int finalists = pinned ? 1 : FINALISTS;
    if (!pinned) {
        scatter(s, &surface->mesh, surface->normals);
        find_noses(s);
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(job))
        for (int i = 0; i < TRIES; i++) {
            s->tries[i] = first_guess(s, s->noses[i / ROLLS], i % ROLLS);
            for (int step = 0; step < 4; step++) improve(&s->tries[i], s, surface, FEW, 1000);
        }
        qsort(s->tries, TRIES, sizeof *s->tries, by_misfit);
    }
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(job))
    for (int i = 0; i < finalists; i++)
        for (int step = 0; step < 12; step++) improve(&s->tries[i], s, surface, s->face_count, 10);
    qsort(s->tries, (size_t)finalists, sizeof *s->tries, by_misfit);
    *out = s->tries[0];
done:
    free(s);
    return status;
}
