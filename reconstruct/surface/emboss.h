// reconstruct/surface/emboss.h: moves a stereo surface until it shows the measured normals.
#pragma once
#include "reconstruct/surface/views.h"

// The depth on the full grid of `views[reference]`: broad shape from its range map, which is improved
// along the way, and detail from the normals of every view. The caller releases `depth_mm`.
LK_MUST_CHECK lk_status lk_emboss(lk_image *depth_mm, const lk_normal_view *views, int count, int reference,
                                  const lk_job *job, lk_error *err);
