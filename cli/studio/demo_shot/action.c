#include "cli/studio/demo_shot/action.h"

#define CYCLE_FRAMES 24.0f // the gestures and the ball repeat
#define CAMERA_MM 900.0f

static const struct {
    const char *control;
    float weight, peak_frame, frames; // the last on either side of the peak
} gestures[] = {
    {"eyeLookInLeft", 0.5f, 2, 5},     {"eyeLookOutRight", 0.5f, 2, 5},    {"mouthSmileLeft", 0.9f, 6, 7},
    {"mouthSmileRight", 0.65f, 7, 7},  {"eyeBlinkLeft", 1, 10, 2.5f},      {"eyeBlinkRight", 1, 10, 2.5f},
    {"jawOpen", 0.45f, 15, 5},         {"browInnerUp", 0.8f, 18, 7},       {"browOuterUpLeft", 0.7f, 19, 6},
    {"browOuterUpRight", 0.4f, 19, 6}, {"mouthPucker", 0.8f, 22.5f, 4.5f},
};

static lk_vec3 waves(lk_vec3 size, lk_vec3 rad_per_frame, float frame) {
    return lk_times(size, (lk_vec3){sinf(rad_per_frame.x * frame + 1), sinf(rad_per_frame.y * frame - 1.3f),
                                    sinf(rad_per_frame.z * frame + 2.5f)});
}

void lk_demo_pose(lk_actor_pose *out, const lk_actor *actor, float frame) {
    *out = lk_actor_at_rest;
    out->placement.translation_mm = waves((lk_vec3){14, 3, 20}, (lk_vec3){0.12f, 0.2f, 0.1f}, frame);
    out->placement.rotation =
        lk_rotation_from_degrees(waves((lk_vec3){1, 7, 1}, (lk_vec3){0.1f, 0.12f, 0.15f}, frame));
    out->turns_deg[LK_JOINT_HEAD] = waves((lk_vec3){4, 9, 3}, (lk_vec3){0.27f, 0.13f, 0.17f}, frame);
    for (size_t i = 0; i < sizeof gestures / sizeof *gestures; i++) {
        const int shape = lk_actor_find_shape(actor, gestures[i].control);
        const float off =
            fabsf(remainderf(frame - gestures[i].peak_frame, CYCLE_FRAMES)) / gestures[i].frames;
        if (shape >= 0) out->weights[shape] = gestures[i].weight * lk_smoothstep(0, 1, 1 - off);
    }
}

lk_placement lk_demo_camera(lk_vec3 face_mm, float frame) {
    const lk_vec3 sway_deg = waves((lk_vec3){0.3f, 0.5f, 0.5f}, (lk_vec3){0.37f, 0.29f, 0.23f}, frame),
                  shake_deg = waves((lk_vec3){0.1f, 0.1f, 0.1f}, (lk_vec3){1.9f, 1.4f, 1.1f}, frame);
    lk_placement camera = lk_unmoved;
    camera.rotation = lk_rotation_from_degrees(lk_add(sway_deg, shake_deg));
    camera.translation_mm = lk_add(lk_add(face_mm, (lk_vec3){-30, 12, CAMERA_MM}),
                                   waves((lk_vec3){4, 3, 5}, (lk_vec3){0.31f, 0.43f, 0.2f}, frame));
    return camera;
}

lk_vec3 lk_demo_ball_mm(lk_vec3 face_mm, float frame) {
    const float swing = sinf((frame - 15) * LK_PI / CYCLE_FRAMES);
    return lk_add(face_mm, (lk_vec3){-10 + 170 * swing, -15 + 90 * swing * swing, 0.4f * CAMERA_MM});
}
