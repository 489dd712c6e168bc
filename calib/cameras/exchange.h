// calib/cameras/exchange.h: cameras as read from another program's files.
#pragma once
#include "core/formats/rig.h"

// Starts zeroed, and owns nothing.
typedef struct {
    int count;
    lk_rig_camera cameras[LK_MAX_CAMERAS];
    bool in_millimetres; // likeness wrote the files; other programs do not say what their unit is
} lk_exchange;

// Appends a camera, if it is one that a rig can hold. `source` is for the message.
LK_MUST_CHECK lk_status lk_exchange_add(lk_exchange *exchange, const char *name, const lk_camera *camera,
                                        const char *source, lk_error *err);

// The distance between the first two cameras.
double lk_exchange_baseline(const lk_exchange *exchange);

// Multiplies every length by `mm_per_unit`.
LK_MUST_CHECK lk_status lk_exchange_scale(lk_exchange *exchange, double mm_per_unit, const char *source,
                                          lk_error *err);
