// acquire/virtual/bust/skin.h: the colour, gloss and fine relief of a run of texels.
#pragma once
#include "acquire/virtual/bust/canvas.h"
#include "acquire/virtual/bust/complexion.h"
#include "acquire/virtual/bust/noise.h"

typedef struct {
    lk_run points;
    float texel_mm[LK_RUN]; // patterns too fine for it are faded out
    float traits[LK_TRAIT_COUNT][LK_RUN];
    float inks[LK_INK_COUNT][LK_RUN];
} lk_skin_sites;

typedef struct {
    float albedo[3][LK_RUN], specular[LK_RUN], roughness[LK_RUN], displacement_mm[LK_RUN];
} lk_skin_texels;

// `tone` runs from 0, very fair, to 1, very dark.
void lk_skin_shade(lk_skin_texels *out, const lk_skin_sites *sites, float tone, uint32_t seed);
