// acquire/virtual/rig.h: where the virtual stage's lights, cameras and projector stand.
#pragma once
#include "acquire/virtual/options.h"
#include "core/formats/rig.h"

// The rig, exactly calibrated. The caller releases `out` with lk_rig_free.
LK_MUST_CHECK lk_status lk_virtual_rig(lk_rig *out, const lk_virtual_options *options, lk_error *err);

// Square, so that it covers a camera at any roll, with pixels twice as wide as the cameras'.
lk_camera lk_virtual_projector(const lk_virtual_options *options);

// With every light on, the red, green and blue irradiance of an open surface at the origin that faces +Z.
void lk_virtual_full_irradiance(float irradiance[3], const lk_rig *rig);

// Sensor level per unit of radiance that passes the polariser, at exposure 1.
float lk_virtual_sensitivity(const lk_rig *rig, const lk_virtual_options *options);

// Fills `count` light indices: the front light, then each as far as can be from those before it. Lights
// within 70 degrees of the front are used up first.
void lk_virtual_spread_lights(int *leds, int count, const lk_rig *rig);
