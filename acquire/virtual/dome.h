// acquire/virtual/dome.h: where the virtual stage's lights stand.
#pragma once
#include "acquire/virtual/options.h"
#include "core/formats/rig.h"

// Adds options->light_count lights to a rig that has room for them, and none yet.
void lk_virtual_place_lights(lk_rig *rig, const lk_virtual_options *options);

// Fills `count` light indices: the front light, then each as far as can be from those before it. Lights
// within 70 degrees of the front are used up first.
void lk_virtual_spread_lights(int *leds, int count, const lk_rig *rig);
