// acquire/virtual/bust/teeth.h: a whole set of teeth, for the bust that performs.
#pragma once
#include "acquire/virtual/bust/kit.h"

// Fourteen teeth in their gum, just clear of the other jaw's. The lower jaw has the tongue too.
void lk_teeth_add(const lk_kit *kit, bool upper);
