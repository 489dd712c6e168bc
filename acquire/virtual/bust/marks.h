// acquire/virtual/bust/marks.h: what is drawn stroke by stroke: brows, lashes, wrinkles and moles.
#pragma once
#include "acquire/virtual/bust/canvas.h"

#include <stdint.h>

void lk_marks_draw(const lk_canvas *canvas, uint32_t seed);
