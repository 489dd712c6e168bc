#include "core/posing.h"

#include <string.h>

static float between_weight(const float span[3], float driver) {
    if (driver <= span[0] || driver >= span[2]) return 0;
    return driver < span[1] ? (driver - span[0]) / (span[1] - span[0])
                            : (span[2] - driver) / (span[2] - span[1]);
}

void lk_actor_weights(float *weights, const lk_actor *actor, const lk_actor_pose *pose) {
    for (int s = 0; s < actor->shape_count; s++) {
        const lk_blendshape *shape = &actor->shapes[s];
        float product = 1;
        for (int d = 0; d < shape->driver_count; d++) product *= weights[shape->drivers[d]];
        weights[s] = shape->drive == LK_DRIVE_CONTROL   ? pose->weights[s]
                     : shape->drive == LK_DRIVE_BETWEEN ? between_weight(shape->span, product)
                                                        : product;
    }
}

void lk_actor_joints(lk_placement posed_from_rest[LK_JOINT_COUNT], const lk_actor *actor,
                     const lk_actor_pose *pose) {
    for (int j = 0; j < LK_JOINT_COUNT; j++) {
        const lk_placement parent = j ? posed_from_rest[lk_joint_parents[j]] : lk_unmoved;
        lk_placement *own = &posed_from_rest[j];
        *own = lk_unmoved;
        own->rotation = lk_rotation_compose(parent.rotation, lk_rotation_from_degrees(pose->turns_deg[j]));
        own->translation_mm = lk_sub(lk_place_point(&parent, actor->joints_mm[j]),
                                     lk_rotate(own->rotation, actor->joints_mm[j]));
    }
}

LK_KERNEL static void add_weighted_offsets(float *restrict sums, const float *restrict offsets, float weight,
                                           size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) sums[i] += weight * offsets[i];
}

void lk_actor_deform(lk_vec3 *positions_mm, const lk_actor *actor, const lk_actor_pose *pose) {
    const lk_mesh *neutral = &actor->head.polygons.mesh;
    float weights[LK_MAX_BLENDSHAPES];
    lk_actor_weights(weights, actor, pose);
    memcpy(positions_mm, neutral->positions_mm, neutral->vertex_count * sizeof *positions_mm);
    for (int s = 0; s < actor->shape_count; s++)
        if (weights[s] != 0)
            add_weighted_offsets((float *)positions_mm, (const float *)actor->shapes[s].offsets_mm,
                                 weights[s], 3 * neutral->vertex_count);
    lk_placement joints[LK_JOINT_COUNT];
    lk_actor_joints(joints, actor, pose);
    for (size_t v = 0; v < neutral->vertex_count; v++) {
        const lk_vec3 rest = positions_mm[v];
        for (int j = 0; j < LK_JOINT_COUNT; j++) {
            const float share = actor->joint_shares[v].share[j];
            if (share != 0)
                positions_mm[v] =
                    lk_add_scaled(positions_mm[v], lk_sub(lk_place_point(&joints[j], rest), rest), share);
        }
    }
}

bool lk_actor_map_shares(float *shares, const lk_actor *actor, const float *weights, int expression) {
    const size_t count = actor->head.polygons.mesh.vertex_count;
    bool any = false;
    memset(shares, 0, count * sizeof *shares);
    for (int s = 0; s < actor->shape_count; s++) {
        const lk_blendshape *shape = &actor->shapes[s];
        if (shape->expression != expression || weights[s] == 0) continue;
        for (size_t v = 0; v < count; v++)
            shares[v] += weights[s] * (shape->map_shares ? shape->map_shares[v] : 1);
        any = true;
    }
    return any;
}
