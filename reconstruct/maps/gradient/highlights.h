// reconstruct/maps/gradient/highlights.h: roughness from the highlights of single lights. The gradients give
// the lobe's total, so the height of a highlight, and how fast it falls away, give its width.
#pragma once
#include "reconstruct/maps/gradient/pixels.h"

// Makes one channel of GGX alpha on the sites' grid: the highlights' where there are any, and elsewhere the
// gradients', scaled to agree with them. What the normals in `tilt` resolve is not counted as roughness.
// The caller frees `out`, after a failure too.
LK_MUST_CHECK lk_status lk_roughness_from_highlights(lk_image *out, const lk_pixel_inputs *in,
                                                     const lk_rig *rig, const lk_image *tilt,
                                                     const lk_job *job, lk_error *err);
