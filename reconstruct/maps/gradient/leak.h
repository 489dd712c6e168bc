// reconstruct/maps/gradient/leak.h: how much the filters themselves leak, from the single lights' pairs.
//
// Diffuse light is linear in the normal, so the gradients' cross frames predict a single light's. Specular
// light is not, and whatever is left over in step with the highlight's fine detail has leaked.
#pragma once
#include "reconstruct/maps/gradient/pixels.h"

// `leak` moves from its value toward the measured one, as far as the evidence is clear. It stays if there is
// no such pair, or no stereo shape.
LK_MUST_CHECK lk_status lk_leak_measure(float *leak, const lk_pixel_inputs *in, const lk_rig *rig,
                                        const lk_job *job, lk_error *err);
