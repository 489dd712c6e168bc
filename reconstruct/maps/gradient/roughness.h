// reconstruct/maps/gradient/roughness.h: the width of the specular lobe, region by region. Each site says how
// badly it fits a ladder of widths, and each region takes the width at which its sites' sum is least.
#pragma once
#include "reconstruct/maps/gradient/lighting.h"
#include "reconstruct/maps/gradient/separation.h"

#define LK_USUAL_ROUGHNESS 0.25f

// GGX alpha at a step, which may be fractional, of a ladder that has `steps`.
float lk_roughness_at(float step, int steps);

// `misfit` has a channel for each step. Returns the GGX alpha at which its pixel `index` is least, and sets
// `firmness` to how steeply it rises from there: 0 if the pixel says nothing.
float lk_roughness_best(float *firmness, const lk_image *misfit, size_t index);

// Fills `out`, one channel on the sites' grid. A wider lobe answers a gradient more weakly, so with the
// normals known from stereo the gradients measure it; without them it is skin's usual. `models` has one for
// each of the job's threads.
LK_MUST_CHECK lk_status lk_roughness_from_gradients(const lk_image *out, const lk_sites *sites,
                                                    const lk_conditions *conditions,
                                                    const lk_separation *separation,
                                                    const lk_polarizers *polarizers,
                                                    const lk_lighting_model *models, const lk_job *job,
                                                    lk_error *err);
