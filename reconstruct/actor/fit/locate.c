// Every sharp rise of the surface is tried as the nose, turned every way, and the best few tries are refined.
#include "reconstruct/actor/fit/locate.h"

#include "core/memory.h"
#include "reconstruct/actor/fit/gaps.h"

enum { CLOUD = 3000, NOSES = 10, ROLLS = 10, TRIES = NOSES * ROLLS };
#define NOSE_MM 28.0f

typedef struct {
    lk_fit_patch face; // about the tip of the nose
    lk_oriented cloud[CLOUD], noses[NOSES];
    lk_spot spots[CLOUD];
    float rises_mm[CLOUD];
    lk_whereabouts tries[TRIES];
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
    s->face.centre_mm = lk_mark_mm(head, LK_MARK_NOSE_TIP), s->face.slack_mm = 4;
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
    for (int i = 0; i < CLOUD && s->face.count < LK_PATCH_MOST; i++) {
        const lk_oriented at = s->cloud[i * 1153 % CLOUD]; // so that the first few are spread too
        if (i % 3 == 0 || lk_length(lk_sub(at.point_mm, s->face.centre_mm)) < NOSE_MM)
            s->face.points[s->face.count++] = at;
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

static lk_whereabouts first_guess(lk_vec3 tip_mm, lk_oriented nose, int roll) {
    lk_vec3 right, up;
    lk_tangents(&right, &up, nose.normal);
    const float angle_rad = 2 * LK_PI * (float)roll / ROLLS;
    up = lk_add_scaled(lk_scale(up, cosf(angle_rad)), right, sinf(angle_rad));
    const lk_vec3 from[3] = {tip_mm, lk_add(tip_mm, (lk_vec3){0, 10, 0}),
                             lk_add(tip_mm, (lk_vec3){0, 0, 10})};
    const lk_vec3 to[3] = {nose.point_mm, lk_add_scaled(nose.point_mm, up, 10),
                           lk_add_scaled(nose.point_mm, nose.normal, 10)};
    return (lk_whereabouts){lk_pose_fit(NULL, to, from, NULL, 3), 1, 1};
}

static bool guess_from_pins(lk_whereabouts *out, const lk_template *head, const lk_pins *pins) {
    lk_vec3 from[LK_MAX_PINS], to[LK_MAX_PINS];
    float widest_mm2 = 0;
    if (!pins) return false;
    for (int i = 0; i < pins->count; i++) {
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
    if (s->face.count < LK_PATCH_FEW || !surface->mesh.triangle_count) goto done;
    const bool pinned = guess_from_pins(s->tries, head, pins);
    if (!pinned) {
        scatter(s, &surface->mesh, surface->normals);
        find_noses(s);
        for (int i = 0; i < TRIES; i++)
            s->tries[i] = first_guess(s->face.centre_mm, s->noses[i / ROLLS], i % ROLLS);
    }
    *out = lk_patch_seek(s->tries, pinned ? 1 : TRIES, &s->face, surface, job);
done:
    free(s);
    return status;
}
