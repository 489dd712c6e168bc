// reconstruct/surface/relief.h: depth from normals alone, keeping depth steps.
#pragma once
#include "core/geometry/camera.h"
#include "core/image/image.h"
#include "core/job.h"

// `normals_stage` lies on the camera's grid and is 0 where unmeasured, as is the result. Normals say
// nothing of distance, so the relief is placed at the depth of the stage's origin.
LK_MUST_CHECK lk_status lk_relief_integrate(lk_image *depth_mm, const lk_camera *camera,
                                            const lk_image *normals_stage, const lk_job *job, lk_error *err);
