// reconstruct/merge/spread.h: values known at scattered points in space, and their smooth mean anywhere.
#pragma once
#include "core/error.h"
#include "core/geometry/vector.h"

typedef struct {
    lk_vec3 vector;
    float scalar;
} lk_spread_value;

// A zeroed spread is empty and safe to free.
typedef struct {
    int count, room;
    float *planes; // x, y, z, the weight and the values, `room` of each
} lk_spread;

LK_MUST_CHECK lk_status lk_spread_create(lk_spread *out, int room, lk_error *err);
void lk_spread_free(lk_spread *spread);

void lk_spread_add(lk_spread *spread, lk_vec3 point_mm, float weight, lk_spread_value value);

// A point counts by its weight over (1 + (distance / reach_mm)^2)^4, so far from them all the nearest rule.
// `prior` is the weight of a value of 0, toward which the mean then fades.
lk_spread_value lk_spread_at(const lk_spread *spread, lk_vec3 point_mm, float reach_mm, float prior);
