// reconstruct/maps/gradient/conditions.h: which of a camera's frames its maps are solved from, and how.
#pragma once
#include "core/formats/take.h"

enum {
    LK_MAX_CONDITIONS = 32,
    LK_MAX_POINT_PAIRS = 4,
    LK_MAX_CONDITION_FRAMES = 2 * (LK_MAX_CONDITIONS + LK_MAX_POINT_PAIRS),
};

// A condition is one broad lighting: `full`, a gradient or a custom pattern.
typedef struct {
    int count; // 0 if the camera has no such frame
    // A frame for each condition, as free of specular light as the take offers. After them come the
    // parallel-polarised frames that pair with them, and last the single lights: cross, then parallel, of
    // each.
    const lk_frame *frames[LK_MAX_CONDITION_FRAMES];
    int frame_count, broad_count;        // all of them, and those before the single lights
    int parallel[LK_MAX_CONDITIONS];     // the index of each condition's pair in `frames`, or -1
    float weight[LK_MAX_CONDITIONS];     // the inverse of its relative photon noise variance
    float flat_share[LK_MAX_CONDITIONS]; // the mix of the conditions that is nearest to every light on
    bool gives_normals, gives_specular, gives_specular_normals;
} lk_conditions;

// Fails if the camera has gradients of some polarisation but too few to fix a normal: a frame is missing.
LK_MUST_CHECK lk_status lk_conditions_choose(lk_conditions *out, const lk_take *take, int camera,
                                             lk_error *err);
