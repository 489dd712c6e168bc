#include "core/posing.h"

#include <string.h>

const lk_gaze_shape lk_gaze_shapes[2][LK_GAZE_COUNT] = {{{"eyeLookUpLeft", {-25, 0, 0}},
                                                         {"eyeLookDownLeft", {30, 0, 0}},
                                                         {"eyeLookInLeft", {0, -30, 0}},
                                                         {"eyeLookOutLeft", {0, 30, 0}}},
                                                        {{"eyeLookUpRight", {-25, 0, 0}},
                                                         {"eyeLookDownRight", {30, 0, 0}},
                                                         {"eyeLookInRight", {0, 30, 0}},
                                                         {"eyeLookOutRight", {0, -30, 0}}}};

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

// Adds what the gaze shapes would do to all but the eyeballs, were they to turn the eyes as the joints do.
static void follow_eye_joints(lk_vec3 *positions_mm, const lk_actor *actor, const lk_actor_pose *pose,
                              const float *weights) {
    lk_actor_pose looking = *pose;
    for (int eye = 0; eye < 2; eye++)
        for (const lk_gaze_shape *gaze = lk_gaze_shapes[eye]; gaze < lk_gaze_shapes[eye] + LK_GAZE_COUNT;
             gaze++) {
            const float share = lk_dot(pose->turns_deg[LK_JOINT_LEFT_EYE + eye], gaze->turn_deg) /
                                lk_dot(gaze->turn_deg, gaze->turn_deg);
            const int s = share > 0 ? lk_actor_find_shape(actor, gaze->name) : -1;
            if (s >= 0) looking.weights[s] = lk_max(lk_min(weights[s] + share, 1), weights[s]);
        }
    float followed[LK_MAX_BLENDSHAPES];
    lk_actor_weights(followed, actor, &looking);
    const uint8_t *regions = actor->head.regions;
    for (int s = 0; s < actor->shape_count; s++)
        for (size_t v = 0; followed[s] != weights[s] && v < actor->head.polygons.mesh.vertex_count; v++)
            if (regions[v] != LK_REGION_LEFT_EYE && regions[v] != LK_REGION_RIGHT_EYE)
                positions_mm[v] =
                    lk_add_scaled(positions_mm[v], actor->shapes[s].offsets_mm[v], followed[s] - weights[s]);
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
    follow_eye_joints(positions_mm, actor, pose, weights);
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
