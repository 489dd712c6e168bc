// core/posing.h: an actor's controls to its vertices.
#pragma once
#include "core/actor.h"

typedef struct {
    lk_placement placement;            // of the whole actor, which lk_actor_deform leaves to its caller
    lk_vec3 turns_deg[LK_JOINT_COUNT]; // each joint's, about its parent's Z, then X, then Y
    float weights[LK_MAX_BLENDSHAPES]; // by shape; only the controls' are read
} lk_actor_pose;

static const lk_actor_pose lk_actor_at_rest = {.placement = {.rotation.w = 1, .scale = {1, 1, 1}}};

// Every shape's weight, the in-betweens' and the correctives' too.
void lk_actor_weights(float *weights, const lk_actor *actor, const lk_actor_pose *pose);

// How each joint moves the points that it holds.
void lk_actor_joints(lk_placement posed_from_rest[LK_JOINT_COUNT], const lk_actor *actor,
                     const lk_actor_pose *pose);

// The shapes that turn an eye, left and then right, and how far at a weight of 1: about X, then Y.
typedef struct {
    const char *name;
    lk_vec3 turn_deg;
} lk_gaze_shape;

enum { LK_GAZE_UP, LK_GAZE_DOWN, LK_GAZE_IN, LK_GAZE_OUT, LK_GAZE_COUNT };
extern const lk_gaze_shape lk_gaze_shapes[2][LK_GAZE_COUNT];

// Every vertex: the shapes are added, and then the joints turn. The lids follow an eye's joint as they do its
// gaze shapes.
void lk_actor_deform(lk_vec3 *positions_mm, const lk_actor *actor, const lk_actor_pose *pose);

// How much of an expression's maps shows at each vertex, given lk_actor_weights. False if none does anywhere.
bool lk_actor_map_shares(float *shares, const lk_actor *actor, const float *weights, int expression);
