// reconstruct/preview/clay.h: a surface's mesh, drawn in plain grey.
#pragma once
#include "reconstruct/preview/orientation.h"
#include "reconstruct/preview/window.h"
#include "reconstruct/surface/fusion.h"

// The panel of `camera`'s window, lit from the top left as shown, at no particular exposure. The mesh is
// thinned to suit the panel.
LK_MUST_CHECK lk_status lk_clay_draw(lk_image *out, const lk_fusion *surface, const lk_camera *camera,
                                     lk_window window, lk_orientation orientation, const lk_job *job,
                                     lk_error *err);

// A smooth part of the window that faces the camera, with every vertex and under raking light. `size_mm`
// is its width and height.
LK_MUST_CHECK lk_status lk_clay_draw_close_up(lk_image *out, float size_mm[2], const lk_camera *camera,
                                              const lk_image *depth_mm, lk_window window,
                                              lk_orientation orientation, const lk_job *job, lk_error *err);
