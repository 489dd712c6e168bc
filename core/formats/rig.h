// core/formats/rig.h: rig.json, the cameras and lights as calibrated.
#pragma once
#include "core/error.h"
#include "core/geometry/camera.h"

#include <stdbool.h>

#define LK_RIG_FORMAT "likeness-rig"
#define LK_MAX_DISTANCE_MM 1e9

enum { LK_MAX_CAMERAS = 64, LK_MAX_CAMERA_SIDE = 65535, LK_MAX_LIGHTS = 4096, LK_NAME_BYTES = 128 };

typedef struct {
    char name[LK_NAME_BYTES]; // safe to use as a folder's name
    lk_camera camera;
    bool has_color_matrix, has_raw_origin, has_polarizer_leak;
    float color_matrix[3][3]; // the cross-polarised `full` frame's linear RGB to linear sRGB albedo
    int raw_origin[2];        // left, top
    float polarizer_leak;     // the share of specular light that passes crossed polarisers, 0 to 0.4
} lk_rig_camera;

typedef struct {
    lk_vec3 position_mm;
    float intensity[3]; // relative red, green and blue
} lk_light;

// A zeroed rig is empty and safe to free.
typedef struct {
    int camera_count, light_count;
    lk_rig_camera *cameras;
    lk_light *lights;
    bool lights_assumed; // the file lists none: `lights` then stands for a whole, even, distant sphere
} lk_rig;

LK_MUST_CHECK lk_status lk_rig_read(lk_rig *out, const char *path, lk_error *err);
LK_MUST_CHECK lk_status lk_rig_write(const char *path, const lk_rig *rig, lk_error *err);
void lk_rig_free(lk_rig *rig);
