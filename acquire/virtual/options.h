// acquire/virtual/options.h: how the virtual stage is built, and what it shoots.
#pragma once
#include "core/error.h"
#include "core/geometry/vector.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    LK_VIRTUAL_LIGHTS = 156,
    LK_VIRTUAL_MAX_CAMERAS = 8,
    LK_VIRTUAL_MIN_SIDE_PX = 32,
    LK_VIRTUAL_MAX_SIDE_PX = 10000,
};

// Where a camera stands, seen from the aim point: azimuth runs from +Z toward +X, elevation toward +Y.
// Roll turns it about its own axis.
typedef struct {
    float azimuth_deg, elevation_deg, roll_deg;
} lk_virtual_mount;

// Upright stripes. Every kind but the first comes with a white `projector` frame.
typedef enum {
    LK_FRINGES_NONE,
    LK_FRINGES_COLOR,     // a frame per period, with red, green and blue a third of a period apart
    LK_FRINGES_PHASE,     // three grey frames per period, a third of a period apart
    LK_FRINGES_GRAY_CODE, // each bit and its inverse
} lk_fringe_kind;

typedef struct {
    int camera_count; // they are named cam0, cam1...
    lk_virtual_mount mounts[LK_VIRTUAL_MAX_CAMERAS];
    int width, height;
    lk_vec3 aim_mm; // every camera and the projector look at this point
    float field_mm; // what a picture's longer side spans there

    bool polarized;   // the lights' frames come in cross and parallel pairs; all others are cross
    bool gradients;   // full, x, y and z
    bool complements; // -x, -y and -z as well
    int point_lights; // this many lights are shot one at a time, spread out from the front one
    lk_fringe_kind fringes;

    float projector_gamma;
    float room_light; // as a share of the `full` frame; above 0, `dark` frames are shot too
    float exposure;   // at 1, white reaches about 0.8 of clipping; the colour matrix allows for it
    float leak;       // the share of specular light that passes crossed polarisers; rig.json omits it
    float noise;      // scales shot and read noise
    uint32_t seed;    // for the noise, and for each light's and lens's small differences
} lk_virtual_options;

// Two cameras of 1296x1944 on a head at the origin: polarised gradients, one point light, colour fringes.
lk_virtual_options lk_virtual_defaults(void);

// Names the first option that is out of range.
LK_MUST_CHECK lk_status lk_virtual_check(const lk_virtual_options *options, lk_error *err);
