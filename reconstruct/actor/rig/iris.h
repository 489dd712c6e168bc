// reconstruct/actor/rig/iris.h: what a scan shows of an open eye, and a whole eye's colours from that.
#pragma once
#include "reconstruct/actor/rig/eyeball.h"
#include "reconstruct/actor/rig/views.h"

enum { LK_IRIS_RINGS = 64 };

// The eye from straight ahead, in face coordinates. Zeroed, it shows nothing and is safe to free.
typedef struct {
    lk_image picture;  // colour, and how far it is to be trusted; rows from the bottom
    lk_vec2 middle_mm; // of the picture
    bool found;
    lk_vec2 iris_mm;
    float iris_radius_mm;
    lk_vec3 rings[LK_IRIS_RINGS]; // the mean colours round the iris's middle
} lk_eye_portrait;

// Takes the picture afresh, as it would lie on `ball` between the lids that `offsets_mm` give, and finds the
// iris.
LK_MUST_CHECK lk_status lk_eye_portrait_take(lk_eye_portrait *portrait, const lk_face_views *cameras, int eye,
                                             const lk_vec3 *offsets_mm, const lk_eyeball *ball,
                                             lk_error *err);

// Fills `evidence`, whose points the caller releases with free(). The iris was found.
LK_MUST_CHECK lk_status lk_eye_portrait_measure(lk_eye_evidence *evidence, const lk_eye_portrait *portrait,
                                                const lk_face_views *cameras, const lk_image *depths_mm,
                                                const lk_eyeball *ball, lk_error *err);

// The albedo at `at_mm` from the iris's middle. What the lids hid is made up, and a brown eye if none was
// found.
lk_vec3 lk_eye_portrait_color(const lk_eye_portrait *portrait, lk_vec2 at_mm);
