// render/export/clip.h: joints and animation as other programs have them: each joint within its parent, and
// every shape's weight at each key.
#pragma once
#include "core/posing.h"

typedef struct {
    lk_vec3 root_mm;
    lk_rotation turns[LK_JOINT_COUNT]; // the root's includes the whole actor's
} lk_clip_joints;

// Zeroed, it has no keys, and is safe to free.
typedef struct {
    int count;
    float *times_s;
    float *weights; // key by key, for every shape
    lk_clip_joints *joints;
} lk_clip;

// The file's keys, and more wherever they are over a frame apart, since in-betweens and correctives do not go
// linearly. The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_clip_read(lk_clip *out, const char *path, const lk_actor *actor,
                                     double frames_per_s, lk_error *err);
void lk_clip_free(lk_clip *clip);

// Where a joint is at rest, from its parent.
lk_vec3 lk_joint_offset_mm(const lk_actor *actor, int joint);

enum { LK_HOLDER_COUNT = 4 };

// The joints that hold a vertex most, the strongest first. The weights add up to 1.
typedef struct {
    uint8_t joints[LK_HOLDER_COUNT];
    float weights[LK_HOLDER_COUNT];
} lk_holders;

lk_holders lk_vertex_holders(const lk_actor *actor, size_t vertex);
