// cli/studio/replace/lighting.h: turns and exposes a probe so that the rendered face is lit as the plate's
// is.
#pragma once
#include "core/image/image.h"
#include "core/job.h"

typedef struct {
    float turn_deg;
    lk_vec3 color;
} lk_probe_setting;

// `scene` has the tracked face alone, under one probe that is neither turned nor tinted. `plate` is that of
// `frame`, and `front`, unless it is empty, a matte of what is in front. The turn is solved if it comes in as
// NAN.
LK_MUST_CHECK lk_status lk_probe_match(lk_probe_setting *setting, const char *scene, int frame,
                                       const lk_image *plate, const lk_image *front, const lk_job *job,
                                       lk_error *err);
