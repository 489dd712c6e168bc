// reconstruct/maps/gradient/denoise.h: takes the noise out of a specular map, which is a small difference of
// bright frames.
#pragma once
#include "core/image/image.h"
#include "core/job.h"

// `specular` holds the value, then how far to trust it, from 0 to 1; it is left with the one channel.
// Detail stays where it stands above the noise. An untrusted pixel takes its surroundings' value, or 0
// where `measured` is 0.
LK_MUST_CHECK lk_status lk_specular_denoise(lk_image *specular, const lk_image *measured, const lk_job *job,
                                            lk_error *err);
