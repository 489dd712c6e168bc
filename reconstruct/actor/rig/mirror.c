#include "reconstruct/actor/rig/mirror.h"

#include "core/geometry/nearest.h"
#include "core/geometry/pose.h"
#include "core/memory.h"
#include "reconstruct/actor/rig/masks.h"

#include <string.h>

static const uint8_t opposite_marks[LK_LANDMARK_COUNT] = {
    16, 15, 14, 13, 12, 11, 10, 9,  8,  7,  6,  5,  4,  3,  2,  1,  0,  26, 25, 24, 23, 22, 21,
    20, 19, 18, 17, 27, 28, 29, 30, 35, 34, 33, 32, 31, 45, 44, 43, 42, 47, 46, 39, 38, 37, 36,
    41, 40, 54, 53, 52, 51, 50, 49, 48, 59, 58, 57, 56, 55, 64, 63, 62, 61, 60, 67, 66, 65};

static lk_vec3 flipped(lk_vec3 p) { return (lk_vec3){-p.x, p.y, p.z}; }

// Draws the lips and lids apart, so that the nearest point is never on the wrong one.
static lk_vec3 parted_point(const lk_anatomy *a, uint32_t v) {
    lk_vec3 p = lk_anatomy_point(a, NULL, v);
    p.y += lk_clamp(a->from_lid_mm[LK_LOWER][v] - a->from_lid_mm[LK_UPPER][v], -3, 3) -
           10 * lk_zone_at(a, LK_ZONE_LOWER, v);
    return p;
}

// The point's reflection, shifted as the nearer landmarks' must be to reach their opposites.
static lk_vec3 reflect(const lk_vec3 *points, const uint32_t *marks, lk_vec3 p) {
    lk_vec3 shift = {0};
    float total = 0;
    for (int i = 0; i < LK_LANDMARK_COUNT; i++) {
        const lk_vec3 mark = points[marks[i]], away = lk_sub(p, mark);
        const float weight = 1 / lk_square(lk_dot(away, away) + 25);
        shift = lk_add_scaled(shift, lk_sub(points[marks[opposite_marks[i]]], flipped(mark)), weight);
        total += weight;
    }
    return lk_add_scaled(flipped(p), shift, 1 / total);
}

lk_status lk_mirror_create(lk_mirror *out, const lk_anatomy *anatomy, lk_error *err) {
    const lk_template *head = &anatomy->actor->head;
    const lk_mesh own = lk_actor_template_mesh(anatomy->actor, NULL);
    lk_mesh parted = {0};
    lk_nearest_scene *scene = NULL;
    lk_status status;
    *out = (lk_mirror){0};
    LK_TRY(LK_ALLOCATE(out->vertices, own.vertex_count, err));
    LK_TRY(LK_ALLOCATE(out->shares, own.vertex_count, err));
    LK_TRY(lk_mesh_create(&parted, own.vertex_count, own.triangle_count, err));
    for (uint32_t v = 0; v < own.vertex_count; v++) parted.positions_mm[v] = parted_point(anatomy, v);
    parted.triangle_count = 0;
    for (size_t t = 0; t < own.triangle_count; t++)
        if (head->regions[own.triangles[t].corner[0]] <= LK_REGION_SOCKET)
            parted.triangles[parted.triangle_count++] = own.triangles[t];
    LK_TRY(lk_nearest_scene_create(&scene, &parted, &lk_one_thread, err));
    for (size_t v = 0; v < own.vertex_count; v++) {
        lk_nearest near;
        if (head->regions[v] > LK_REGION_SOCKET ||
            !lk_nearest_find(&near, scene,
                             reflect(parted.positions_mm, head->landmarks, parted.positions_mm[v]), INFINITY))
            continue;
        out->vertices[v] = parted.triangles[near.triangle];
        memcpy(out->shares[v], near.shares, sizeof near.shares);
    }
done:
    lk_nearest_scene_free(scene);
    lk_mesh_free(&parted);
    return status;
}

void lk_mirror_free(lk_mirror *mirror) {
    free(mirror->vertices), free(mirror->shares);
    *mirror = (lk_mirror){0};
}

// How the lower teeth move in the shape, in face coordinates.
static lk_pose jaw_motion(const lk_anatomy *a, const lk_vec3 *offsets_mm) {
    enum { SAMPLES = 128 };
    lk_vec3 from[SAMPLES], to[SAMPLES];
    size_t count = 0;
    for (size_t v = 0; v < lk_anatomy_count(a) && count < SAMPLES; v += 37)
        if (a->actor->head.regions[v] == LK_REGION_LOWER_JAW)
            from[count] = lk_anatomy_point(a, NULL, v), to[count] = lk_anatomy_point(a, offsets_mm, v),
            count++;
    return count < 3 ? lk_pose_identity : lk_pose_fit(NULL, to, from, NULL, count);
}

void lk_mirror_add(lk_vec3 *sums_mm, const lk_mirror *mirror, const lk_anatomy *anatomy,
                   const lk_vec3 *offsets_mm) {
    const lk_vec3 left = lk_rotate(anatomy->stage_from_face.rotation, (lk_vec3){1, 0, 0});
    const lk_pose jaw = jaw_motion(anatomy, offsets_mm);
    for (size_t v = 0; v < lk_anatomy_count(anatomy); v++) {
        const lk_region region = anatomy->actor->head.regions[v];
        if (region == LK_REGION_LEFT_EYE || region == LK_REGION_RIGHT_EYE) continue;
        const lk_rider rider = anatomy->riders[v];
        const lk_vec3 p = lk_anatomy_point(anatomy, NULL, v);
        const lk_vec3 skin =
            lk_triangle_blend(offsets_mm, mirror->vertices[rider.vertex], mirror->shares[rider.vertex]);
        const lk_vec3 bone = lk_anatomy_offset(anatomy, p, flipped(lk_pose_point(&jaw, flipped(p))));
        sums_mm[v] =
            lk_add_scaled(sums_mm[v], lk_add_scaled(skin, left, -2 * lk_dot(skin, left)), rider.grip);
        sums_mm[v] = lk_add_scaled(sums_mm[v], bone, (1 - rider.grip) * rider.jaw);
    }
}
