// core/formats/animation.h: an actor's controls over time, as a CSV file. docs/actor.md describes it.
#pragma once
#include "core/formats/curves.h"
#include "core/posing.h"

#define LK_ANIMATION_START                                                                                   \
    "time_s,pose.x_mm,pose.y_mm,pose.z_mm" // of every file that lk_animation_write makes

// A key holds the placement's position and angles, each joint's angles, and then each shape's weight.
enum {
    LK_CHANNEL_POSITION = 0,
    LK_CHANNEL_ANGLES = 3,
    LK_CHANNEL_JOINTS = 6,
    LK_CHANNEL_WEIGHTS = LK_CHANNEL_JOINTS + 3 * LK_JOINT_COUNT,
    LK_MAX_CHANNELS = LK_CHANNEL_WEIGHTS + LK_MAX_BLENDSHAPES,
};

// Zeroed, it is at rest, and safe to free. It suits only the actor that it was made for.
typedef struct {
    lk_keys keys; // at times in seconds, the first of them 0
    int shape_count;
} lk_animation;

// Keys for the caller to set, each with lk_animation_set.
LK_MUST_CHECK lk_status lk_animation_create(lk_animation *out, const lk_actor *actor, int key_count,
                                            lk_error *err);
void lk_animation_free(lk_animation *animation);

// Keys are set in order, at rising times.
void lk_animation_set(const lk_animation *animation, int key, double time_s, const lk_actor_pose *pose);

// Linear between keys. The first and last hold for ever.
void lk_animation_at(lk_actor_pose *out, const lk_animation *animation, double time_s);

// A control by its column's name: a shape's, or one such as "head.y_deg". lk_animation_add changes it in a
// pose.
LK_MUST_CHECK lk_status lk_animation_channel(int *out, const lk_actor *actor, const char *name,
                                             lk_error *err);
void lk_animation_add(lk_actor_pose *pose, int channel, float value);
void lk_animation_channel_name(char out[LK_ACTOR_NAME_BYTES], const lk_actor *actor, int channel);

// A header row names the columns, and each later row is a key. Live Link Face's files are read too. Rows
// without a time are `frames_per_s` to the second. After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_animation_read(lk_animation *out, const char *path, const lk_actor *actor,
                                          double frames_per_s, lk_error *err);

// Joints and weights that are 0 throughout are left out. The caller makes the file whole, as with
// lk_file_partial.
LK_MUST_CHECK lk_status lk_animation_write(const char *path, const lk_animation *animation,
                                           const lk_actor *actor, lk_error *err);
