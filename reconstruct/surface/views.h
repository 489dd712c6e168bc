// reconstruct/surface/views.h: carries normals between the cameras' grids: every view's to the one that
// the surface is built on, and the finished surface's back again.
#pragma once
#include "reconstruct/surface/range.h"

// Borrows its range map. The tilt is empty for a camera with no photometric frames.
typedef struct {
    const lk_camera *camera;
    const lk_range_map *range;
    lk_image tilt; // two channels as reconstruct/maps/tilt.h describes, then a weight: 0 where unmeasured, at
                   // most 1
} lk_normal_view;

// The mean of the normals of every view that sees each point of `depth_mm`, which lies on the grid of
// `views[reference]`. Fills `slopes` with the change of depth per pixel in x and y, each times the third
// channel, a confidence from 0 to 1.
void lk_views_fuse(const lk_image *slopes, const lk_image *depth_mm, const lk_normal_view *views, int count,
                   int reference, const lk_job *job);

// Replaces the reference view's tilt with that of the surface, wherever there is one. The surface's normals
// are the better ones: they combine all views, and have shed the part of the noise that no shape could cause.
void lk_view_adopt_surface(const lk_normal_view *reference, const lk_image *depth_mm, const lk_job *job);

// The same for any other view, once the reference has adopted the surface.
void lk_view_adopt_reference(const lk_normal_view *view, const lk_normal_view *reference,
                             const lk_image *depth_mm, const lk_job *job);

// Between a view's tilt and three channels of stage normals, which are 0 where unmeasured.
// `normals` may be the tilt image itself.
void lk_view_get_normals(const lk_image *normals, const lk_normal_view *view, const lk_job *job);
void lk_view_set_normals(const lk_normal_view *view, const lk_image *normals, const lk_job *job);
