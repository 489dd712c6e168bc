#include "core/geometry/nearest.h"

#include "core/geometry/embree.h"
#include "core/memory.h"

#include <string.h>

struct lk_nearest_scene {
    RTCDevice device;
    RTCScene scene;
    lk_mesh mesh; // borrowed
};

typedef struct {
    const lk_mesh *mesh;
    lk_vec3 point_mm, facing;
    float least_cosine;
    lk_nearest best;
} search;

lk_status lk_nearest_scene_create(lk_nearest_scene **out, const lk_mesh *mesh, const lk_job *job,
                                  lk_error *err) {
    lk_status status = LK_ALLOCATE(*out, 1, err);
    if (status) return status;
    lk_nearest_scene *scene = *out;
    scene->mesh = *mesh;
    scene->device = lk_embree_device(job);
    if (scene->device) scene->scene = lk_embree_scene(scene->device, mesh, NULL, 0, true);
    status = lk_embree_status(scene->device, mesh->triangle_count, err);
    if (status) lk_nearest_scene_free(scene), *out = NULL;
    return status;
}

void lk_nearest_scene_free(lk_nearest_scene *scene) {
    if (!scene) return;
    if (scene->scene) rtcReleaseScene(scene->scene);
    if (scene->device) rtcReleaseDevice(scene->device);
    free(scene);
}

// `to` runs from the query to each corner, and `area` is the cross product of two sides.
static void nearest_shares(float shares[3], const lk_vec3 to[3], lk_vec3 area) {
    float inside[3], least = INFINITY;
    for (int k = 0; k < 3; k++)
        inside[k] = lk_dot(area, lk_cross(to[(k + 1) % 3], lk_sub(to[(k + 2) % 3], to[(k + 1) % 3])));
    const float whole = inside[0] + inside[1] + inside[2];
    for (int k = 0; k < 3; k++) shares[k] = inside[k] / whole;
    for (int k = 0; k < 3; k++) {
        if (inside[k] >= 0 && whole > 0) continue;
        const int from = (k + 1) % 3, until = (k + 2) % 3;
        const lk_vec3 side = lk_sub(to[until], to[from]);
        const float along = lk_clamp(-lk_dot(to[from], side) / lk_dot(side, side), 0, 1);
        const lk_vec3 gap = lk_add_scaled(to[from], side, along);
        if (lk_dot(gap, gap) >= least) continue;
        least = lk_dot(gap, gap);
        shares[k] = 0, shares[from] = 1 - along, shares[until] = along;
    }
}

static bool try_triangle(struct RTCPointQueryFunctionArguments *arguments) {
    search *s = arguments->userPtr;
    const lk_triangle triangle = s->mesh->triangles[arguments->primID];
    lk_vec3 to[3];
    for (int k = 0; k < 3; k++) to[k] = lk_sub(s->mesh->positions_mm[triangle.corner[k]], s->point_mm);
    const lk_vec3 area = lk_cross(lk_sub(to[1], to[0]), lk_sub(to[2], to[0]));
    const float size = lk_length(area);
    if (!(size > 0) || lk_dot(area, s->facing) < s->least_cosine * size) return false;
    if (fabsf(lk_dot(area, to[0])) > arguments->query->radius * size) return false;
    float shares[3];
    nearest_shares(shares, to, area);
    const lk_vec3 gap = lk_triangle_blend(to, (lk_triangle){{0, 1, 2}}, shares);
    const float distance_mm = lk_length(gap);
    // A tie goes to the first triangle, so that the shape of Embree's tree does not matter.
    if (!(distance_mm < s->best.distance_mm ||
          (distance_mm == s->best.distance_mm && arguments->primID < s->best.triangle)))
        return false;
    s->best =
        (lk_nearest){lk_add(s->point_mm, gap), lk_scale(area, 1 / size), {0}, distance_mm, arguments->primID};
    memcpy(s->best.shares, shares, sizeof shares);
    arguments->query->radius = distance_mm * 1.0001f + 1e-4f; // rounding must not hide a tie
    return true;
}

bool lk_nearest_facing(lk_nearest *out, const lk_nearest_scene *scene, lk_vec3 point_mm, float reach_mm,
                       lk_vec3 facing, float least_cosine) {
    search s = {
        &scene->mesh, point_mm, facing, least_cosine, {.distance_mm = reach_mm, .triangle = UINT32_MAX}};
    // Embree squares the radius.
    struct RTCPointQuery query = {point_mm.x, point_mm.y, point_mm.z, 0, fminf(reach_mm, 1e18f)};
    struct RTCPointQueryContext context;
    rtcInitPointQueryContext(&context);
    rtcPointQuery(scene->scene, &query, &context, try_triangle, &s);
    *out = s.best;
    return s.best.triangle != UINT32_MAX;
}

bool lk_nearest_find(lk_nearest *out, const lk_nearest_scene *scene, lk_vec3 point_mm, float reach_mm) {
    return lk_nearest_facing(out, scene, point_mm, reach_mm, (lk_vec3){0}, -1);
}
