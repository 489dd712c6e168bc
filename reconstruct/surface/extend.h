// reconstruct/surface/extend.h: continues a range map by its view's normals, a little beyond where stereo
// ends.
#pragma once
#include "reconstruct/surface/views.h"

// Stereo ends raggedly where the projector or a second camera grazes a surface that this view still sees
// well. This follows the view's normals onward, in place, as long as they are measured, smooth and face the
// camera. An occluding edge is none of those. The new depths have no weight.
LK_MUST_CHECK lk_status lk_range_map_extend(const lk_normal_view *view, const lk_job *job, lk_error *err);

// Toward its end stereo errs by more than it claims: the pattern is faint, or is light that has spread under
// the skin into a shadow. This cuts its weight where that falls far below the usual, and so all along its
// rim.
LK_MUST_CHECK lk_status lk_range_map_distrust_rim(const lk_range_map *map, const lk_job *job, lk_error *err);
