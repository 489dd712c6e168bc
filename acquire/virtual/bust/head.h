// acquire/virtual/bust/head.h: the large forms of skull, face, neck and shoulders, as an implicit surface.
#pragma once
#include "core/error.h"
#include "core/geometry/vector.h"

enum { LK_HEAD_MOST_CENTRES = 512 };

// A rough armature of ovals, corrected by a spline so that it passes through a table of landmarks.
typedef struct {
    int count; // of the spline's centres
    double x[LK_HEAD_MOST_CENTRES], y[LK_HEAD_MOST_CENTRES], z[LK_HEAD_MOST_CENTRES];
    double weight[LK_HEAD_MOST_CENTRES];
    double trend[3]; // a constant, and slopes along y and z
} lk_head;

LK_MUST_CHECK lk_status lk_head_fit(lk_head *out, lk_error *err);

// Roughly the distance in millimetres from `p` to the skin, negative inside.
typedef float lk_head_field(const lk_head *head, lk_vec3 p);
lk_head_field lk_head_without_nose, lk_head_with_nose;

// Where the ray from `inside` along the unit `direction` first leaves the head.
lk_vec3 lk_head_cast(const lk_head *head, lk_head_field *field, lk_vec3 inside, lk_vec3 direction);

// `p`, which is near the skin, moved onto it. A point on the midline stays there.
lk_vec3 lk_head_settle(const lk_head *head, lk_vec3 p);
