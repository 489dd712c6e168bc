// acquire/virtual/bust/loops.h: the edge loops that ring a shut eye and a shut mouth, and the rims inside.
#pragma once
#include "core/geometry/vector.h"

typedef enum { LK_OPENING_EYE, LK_OPENING_MOUTH, LK_OPENING_COUNT } lk_opening;

// Loop 0 is the edge of the lids or lips. The rim's are below 0, and the last follows the lid's crease or
// lies just outside the lips.
enum { LK_RIM_LOOPS = 2, LK_DRAWN_LOOPS = 7 };

// Where lids and lips meet, position cannot tell them apart.
typedef struct {
    float side;   // positive on an upper lid or lip, negative on a lower one, and 0 far from both
    float inward; // 0 on the skin, up to 1 at the rim's end
} lk_rim_place;

// In a front view of the left side.
typedef struct {
    lk_vec2 at_mm;
    lk_vec2 parted_mm; // with the opening parted and its rim laid flat in the gap, for UVs
    lk_rim_place rim;
} lk_loop_point;

// `turn` runs from 0 at the outer corner, over the top, to 1.
lk_loop_point lk_loop_at(lk_opening opening, int loop, float turn);

// The left eye's centre, its radius, and the mouth's half width.
static const lk_vec3 lk_eye_centre_mm = {31.5f, 33.6f, 48.4f};
#define LK_EYE_RADIUS_MM 13.5f
#define LK_MOUTH_CORNER_MM 26.0f

// Takes a point of the sculpt in behind the lids or lips, as far as its place says.
lk_vec3 lk_rim_sink(lk_vec3 p, lk_rim_place rim);

// The height of `p`, on the left side, above the line where the lids or lips meet. Its sign is right at the
// line too.
float lk_opening_height_mm(lk_opening opening, lk_vec3 p, lk_rim_place rim);
