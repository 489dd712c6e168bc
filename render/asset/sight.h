// render/asset/sight.h: how well one of a scan's views sees each point of a mesh.
#pragma once
#include "core/formats/scan.h"
#include "core/geometry/mesh.h"
#include "core/image/image.h"
#include "core/job.h"

// A zeroed sight is empty and safe to free.
typedef struct {
    lk_lens lens;
    int width, height; // the view's
    int bin;           // its pixels along the side of a cell
    lk_image reach_mm; // for each cell, the greatest depth that is still in sight
    lk_image weight;   // and what the view is worth there
} lk_sight;

// `folder` is the scan's. `mesh` is its own or a coarser copy. A view without colour sees nothing.
LK_MUST_CHECK lk_status lk_sight_open(lk_sight *out, const char *folder, const lk_scan_view *view,
                                      const lk_mesh *mesh, const lk_job *job, lk_error *err);
// The same where the mesh has been drawn at the view's full size already, with 0 for no depth.
LK_MUST_CHECK lk_status lk_sight_from_depth(lk_sight *out, const char *folder, const lk_scan_view *view,
                                            const lk_image *depth_mm, const lk_job *job, lk_error *err);
void lk_sight_free(lk_sight *sight);

LK_INLINE lk_vec2 lk_sight_cell(const lk_sight *sight, float x_px, float y_px) {
    const float scale = 1 / (float)sight->bin;
    return (lk_vec2){(x_px + 0.5f) * scale - 0.5f, (y_px + 0.5f) * scale - 0.5f};
}

// The point's pixel in x and y. In z, the view's weight, to be divided by the sum over the views: 0 where
// the point is hidden, and otherwise by facing, resolution and confidence, fading toward every edge of what
// the view measured. Beside such an edge the pixel itself may be unmeasured.
lk_vec3 lk_sight_look(const lk_sight *sight, lk_vec3 point_mm, lk_vec3 normal);

// The depth of `mesh` at each of the camera's pixels, or FLT_MAX, into a picture that the caller has created.
LK_MUST_CHECK lk_status lk_sight_draw_depth(const lk_image *out, const lk_camera *camera, const lk_mesh *mesh,
                                            const lk_job *job, lk_error *err);
