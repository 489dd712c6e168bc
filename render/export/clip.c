#include "render/export/clip.h"

#include "core/formats/animation.h"
#include "core/memory.h"

enum { MOST_KEYS = 250000 }; // over an hour at 60 frames a second

lk_vec3 lk_joint_offset_mm(const lk_actor *actor, int joint) {
    return joint ? lk_sub(actor->joints_mm[joint], actor->joints_mm[lk_joint_parents[joint]])
                 : actor->joints_mm[0];
}

lk_holders lk_vertex_holders(const lk_actor *actor, size_t vertex) {
    lk_joint_shares left = actor->joint_shares[vertex];
    lk_holders out;
    float sum = 0;
    for (int k = 0; k < LK_HOLDER_COUNT; k++) {
        int most = 0;
        for (int j = 1; j < LK_JOINT_COUNT; j++)
            if (left.share[j] > left.share[most]) most = j;
        sum += out.weights[k] = lk_max(left.share[most], 0);
        out.joints[k] = out.weights[k] > 0 ? (uint8_t)most : 0;
        left.share[most] = 0;
    }
    for (int k = 0; k < LK_HOLDER_COUNT; k++) out.weights[k] = sum > 0 ? out.weights[k] / sum : (float)!k;
    return out;
}

static double steps_after(const lk_keys *keys, int key, double frames_per_s) {
    return key + 1 < keys->count ? fmax(1, round((keys->times[key + 1] - keys->times[key]) * frames_per_s))
                                 : 1;
}

// Of a quaternion's two signs, the one that turns the shorter way from `before`.
static lk_rotation nearer(lk_rotation turn, lk_rotation before) {
    return lk_dot(turn.axis, before.axis) + turn.w * before.w < 0
               ? (lk_rotation){lk_scale(turn.axis, -1), -turn.w}
               : turn;
}

// Elsewhere lids do not follow an eye's joint, so the gaze shapes take over as much of its turn as they can.
static void turn_eyes_by_shapes(lk_actor_pose *pose, const lk_actor *actor) {
    for (int i = 0; i < 2 * LK_GAZE_COUNT; i++) {
        const lk_gaze_shape *gaze = &lk_gaze_shapes[i / LK_GAZE_COUNT][i % LK_GAZE_COUNT];
        lk_vec3 *turn_deg = &pose->turns_deg[LK_JOINT_LEFT_EYE + i / LK_GAZE_COUNT];
        const float wanted = lk_dot(*turn_deg, gaze->turn_deg) / lk_square(lk_length(gaze->turn_deg));
        const int shape = wanted > 0 ? lk_actor_find_shape(actor, gaze->name) : -1;
        if (shape < 0) continue;
        const float taken = lk_max(lk_min(wanted, 1 - pose->weights[shape]), 0);
        pose->weights[shape] += taken;
        *turn_deg = lk_add_scaled(*turn_deg, gaze->turn_deg, -taken);
    }
}

static void add_key(lk_clip *clip, const lk_actor *actor, const lk_animation *animation, double time_s) {
    if (clip->count && (float)time_s <= clip->times_s[clip->count - 1]) return;
    lk_actor_pose pose;
    lk_animation_at(&pose, animation, time_s);
    turn_eyes_by_shapes(&pose, actor);
    lk_actor_weights(clip->weights + (size_t)clip->count * (size_t)actor->shape_count, actor, &pose);
    lk_clip_joints *joints = &clip->joints[clip->count];
    joints->root_mm = lk_place_point(&pose.placement, actor->joints_mm[0]);
    for (int j = 0; j < LK_JOINT_COUNT; j++) {
        lk_rotation turn = lk_rotation_from_degrees(pose.turns_deg[j]);
        if (!j) turn = lk_rotation_compose(pose.placement.rotation, turn);
        joints->turns[j] = clip->count ? nearer(turn, joints[-1].turns[j]) : turn;
    }
    clip->times_s[clip->count++] = (float)time_s;
}

lk_status lk_clip_read(lk_clip *out, const char *path, const lk_actor *actor, double frames_per_s,
                       lk_error *err) {
    lk_animation animation;
    const lk_keys *keys = &animation.keys;
    double count = 0;
    lk_status status;
    *out = (lk_clip){0};
    LK_TRY(lk_animation_read(&animation, path, actor, frames_per_s, err));
    for (int key = 0; key < keys->count; key++) count += steps_after(keys, key, frames_per_s);
    if (count > MOST_KEYS)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: comes to %.0f frames, and an export holds at most %d", path,
                       count, MOST_KEYS));
    LK_TRY(LK_ALLOCATE(out->times_s, count, err));
    LK_TRY(LK_ALLOCATE(out->weights, count * actor->shape_count + 1, err));
    LK_TRY(LK_ALLOCATE(out->joints, count, err));
    for (int key = 0; key < keys->count; key++) {
        const int steps = (int)steps_after(keys, key, frames_per_s);
        const double from_s = keys->times[key], to_s = keys->times[lk_min_int(key + 1, keys->count - 1)];
        for (int i = 0; i < steps; i++) add_key(out, actor, &animation, from_s + (to_s - from_s) * i / steps);
    }
done:
    lk_animation_free(&animation);
    return status;
}

void lk_clip_free(lk_clip *clip) {
    free(clip->times_s), free(clip->weights), free(clip->joints);
    *clip = (lk_clip){0};
}
