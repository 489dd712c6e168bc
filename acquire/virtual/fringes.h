// acquire/virtual/fringes.h: the patterns that the virtual projector shows.
#pragma once
#include "acquire/virtual/options.h"
#include "core/image/image.h"

// How many patterns follow the white one, for a projector that is `width` pixels across.
int lk_fringe_count(lk_fringe_kind kind, int width);

// Fills the RGB `image` with the light of pattern `number`: 0 is white, and the stripes start at 1. The
// projector raises its input to `gamma`, and white comes out as `intensity`.
void lk_fringe_draw(const lk_image *image, lk_fringe_kind kind, int number, float gamma, float intensity);
