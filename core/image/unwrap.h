// core/image/unwrap.h: a round light probe as latitude and longitude.
#pragma once
#include "core/image/probe.h"

// `round` is square, with three channels, and its disc touches its sides.
LK_MUST_CHECK lk_status lk_probe_unwrap(lk_image *out, const lk_image *round, lk_probe_layout layout,
                                        lk_error *err);
