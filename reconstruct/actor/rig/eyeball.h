// reconstruct/actor/rig/eyeball.h: an eyeball's shape, and its fit to the lids and the white of the eye.
#pragma once
#include "reconstruct/actor/rig/anatomy.h"

enum { LK_CORNEA_STEPS = 32 };
#define LK_CORNEA_REACH_RAD 0.9f
#define LK_SHUT_MM 2.5f // lids that are no farther apart show nothing of the eye

// In face coordinates.
typedef struct {
    lk_vec3 centre_mm, gaze; // at rest
    float radius_mm, iris_radius_mm;
    float bulges_mm[LK_CORNEA_STEPS + 1]; // at even angles from the gaze, out to LK_CORNEA_REACH_RAD
} lk_eyeball;

// From the centre to the surface, at the angle from the gaze that has this cosine.
float lk_eyeball_reach_mm(const lk_eyeball *ball, float cosine);

// What a scan shows of an open eye, in face coordinates.
typedef struct {
    int count;
    const lk_vec3 *white_mm;
    lk_vec3 iris_mm; // its middle
    float iris_radius_mm;
} lk_eye_evidence;

// `evidence` may be NULL. No lid that was scanned, at rest or shut, lies within the ball.
LK_MUST_CHECK lk_status lk_eyeball_fit(lk_eyeball *out, const lk_anatomy *anatomy, int eye,
                                       const lk_eye_evidence *evidence, lk_error *err);

// Measures the one that the template has.
LK_MUST_CHECK lk_status lk_eyeball_measure(lk_eyeball *out, const lk_anatomy *anatomy, int eye,
                                           lk_error *err);
