// core/image/depth_mesh.h: a depth map as a mesh.
#pragma once
#include "core/geometry/camera.h"
#include "core/geometry/mesh.h"
#include "core/image/image.h"
#include "core/job.h"

// A surface that recedes by more than this many pixel widths from one pixel to the next (83 degrees
// from facing the camera) is taken to be a depth step.
#define LK_STEEPEST_SLOPE 8.0f

typedef struct {
    lk_rect area;   // the pixels to mesh; all of them if its width is 0
    int stride;     // a vertex at every this many pixels; 0 means 1
    float steepest; // no triangle spans a greater slope; 0 means LK_STEEPEST_SLOPE
} lk_depth_mesh_options;

// `depth_mm` lies on the camera's grid and is 0 where unknown. Every vertex is in a triangle, and the
// mesh may be empty. The caller releases `out` with lk_mesh_free.
LK_MUST_CHECK lk_status lk_mesh_from_depth(lk_mesh *out, const lk_camera *camera, const lk_image *depth_mm,
                                           const lk_depth_mesh_options *options, const lk_job *job,
                                           lk_error *err);
