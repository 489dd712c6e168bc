// acquire/virtual/bust/strands.h: hairs as geometry.
#pragma once
#include "acquire/virtual/bust/kit.h"

void lk_strands_add_brows_and_lashes(const lk_kit *kit, uint32_t seed, bool open_eyes);

// Grows on the skin as it now lies, so it follows an open mouth.
void lk_strands_add_stubble(const lk_kit *kit, uint32_t seed);
