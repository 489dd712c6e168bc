// core/arkit.h: ARKit's shapes, and which of them an actor has.
#pragma once
#include "core/actor.h"

enum { LK_ARKIT_COUNT = 52 };

// In the order of Live Link Face's columns. Left and right are the sitter's.
extern const char *const lk_arkit_names[LK_ARKIT_COUNT + 1]; // ends with NULL

typedef enum {
    LK_ORIGIN_SCANNED, // it is a scanned expression, or was cut from one
    LK_ORIGIN_DERIVED, // from anatomy, or from the other side of the face
    LK_ORIGIN_MISSING,
    LK_ORIGIN_COUNT,
} lk_origin;

extern const char *const lk_origin_names[LK_ORIGIN_COUNT];

// Of the shape called `name`, in any letter case.
lk_origin lk_actor_shape_origin(const lk_actor *actor, const char *name);
