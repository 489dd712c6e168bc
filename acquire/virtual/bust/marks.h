// acquire/virtual/bust/marks.h: draws brows, lashes, wrinkles and moles on the canvas.
#pragma once
#include "acquire/virtual/bust/bust.h"
#include "acquire/virtual/bust/canvas.h"
#include "acquire/virtual/bust/dice.h"

// Leaves out the hairs that the options make strands of, or move.
void lk_marks_draw(const lk_canvas *canvas, const lk_bust_options *options);

// In a front view of the left side. Angles are from the outward horizontal, and positive upward.
typedef struct {
    lk_vec2 start;
    float angle_deg, turn_deg, length_mm;
    float wander_deg; // of each piece
} lk_arc;

enum { LK_BROW_TRIES = 1500 };

// Tries a place in the brow for a hair. Gives its size, up to 1, or 0 if none grows there.
float lk_marks_brow_hair(lk_arc *out, lk_dice *dice);
