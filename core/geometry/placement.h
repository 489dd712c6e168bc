// core/geometry/placement.h: where a thing stands: scaled along its own axes, then turned, then moved.
#pragma once
#include "core/geometry/vector.h"

#include <stdbool.h>

// A unit quaternion.
typedef struct {
    lk_vec3 axis; // times the sine of half the angle
    float w;
} lk_rotation;

typedef struct {
    lk_vec3 translation_mm;
    lk_rotation rotation;
    lk_vec3 scale;
} lk_placement;

static const lk_placement lk_unmoved = {.rotation.w = 1, .scale = {1, 1, 1}};

lk_rotation lk_rotation_about(lk_vec3 unit_axis, float angle_rad);
lk_rotation lk_rotation_from_axes(lk_vec3 x, lk_vec3 y, lk_vec3 z); // where it takes each; right-handed
lk_rotation lk_rotation_compose(lk_rotation second, lk_rotation first);

// Turns about Z, then X, then Y, and the reverse, whose X lies within a quarter turn.
lk_rotation lk_rotation_from_degrees(lk_vec3 turns_deg);
lk_vec3 lk_rotation_degrees(lk_rotation rotation);

// At an even pace, the shorter way round.
lk_rotation lk_rotation_mix(lk_rotation a, lk_rotation b, float share_of_b);
lk_placement lk_placement_mix(const lk_placement *a, const lk_placement *b, float share_of_b);

LK_INLINE lk_vec3 lk_times(lk_vec3 a, lk_vec3 b) { return (lk_vec3){a.x * b.x, a.y * b.y, a.z * b.z}; }
LK_INLINE lk_vec3 lk_over(lk_vec3 a, lk_vec3 b) { return (lk_vec3){a.x / b.x, a.y / b.y, a.z / b.z}; }
LK_INLINE lk_rotation lk_rotation_inverse(lk_rotation r) { return (lk_rotation){lk_scale(r.axis, -1), r.w}; }

LK_INLINE lk_vec3 lk_rotate(lk_rotation r, lk_vec3 v) {
    const lk_vec3 twice = lk_scale(lk_cross(r.axis, v), 2);
    return lk_add(lk_add_scaled(v, twice, r.w), lk_cross(r.axis, twice));
}

LK_INLINE lk_vec3 lk_place_point(const lk_placement *p, lk_vec3 own_mm) {
    return lk_add(lk_rotate(p->rotation, lk_times(own_mm, p->scale)), p->translation_mm);
}

LK_INLINE lk_vec3 lk_unplace_point(const lk_placement *p, lk_vec3 stage_mm) {
    return lk_over(lk_rotate(lk_rotation_inverse(p->rotation), lk_sub(stage_mm, p->translation_mm)),
                   p->scale);
}

LK_INLINE lk_vec3 lk_place_normal(const lk_placement *p, lk_vec3 own) {
    return lk_unit(lk_rotate(p->rotation, lk_over(own, p->scale)));
}

enum { LK_MAX_MOTION_STEPS = 33 };

// How a thing moves during one frame. *Shutter time* runs from 0, when the shutter opens, to 1.
typedef struct {
    int count; // 1 if it is still
    lk_placement
        steps[LK_MAX_MOTION_STEPS]; // evenly spread in shutter time, each under half a turn from the last
    lk_placement before, after;     // a frame before and after shutter time 0.5, for the motion passes
} lk_movement;

lk_movement lk_movement_still(lk_placement placement);

bool lk_movement_is_none(const lk_movement *motion); // it is lk_unmoved while the shutter is open

// Which of `count` even steps `time` follows, and by what share of the way to the next.
LK_INLINE int lk_movement_segment(float *share, int count, float time) {
    const float along = lk_clamp(time, 0, 1) * (float)(count - 1);
    const int segment = lk_min_int((int)along, lk_max_int(count - 2, 0));
    *share = along - (float)segment;
    return segment;
}

LK_INLINE lk_placement lk_movement_at(const lk_movement *motion, float time) {
    if (motion->count < 2) return motion->steps[0];
    float share;
    const int segment = lk_movement_segment(&share, motion->count, time);
    return lk_placement_mix(&motion->steps[segment], &motion->steps[segment + 1], share);
}
