// acquire/virtual/bust/canvas.h: a front view of the face to draw on, later projected onto the skin.
#pragma once
#include "core/image/image.h"

typedef enum {
    LK_INK_HAIR,      // optical depth
    LK_INK_GROOVE_MM, // depth into the skin
    LK_INK_MELANIN,
    LK_INK_BLOOD,
    LK_INK_COUNT
} lk_ink;

// A channel for each ink. Points on it are the stage's x and y, in millimetres.
typedef struct {
    lk_image image;
    float pixel_mm;
} lk_canvas;

// The caller releases `out->image` with lk_image_free.
LK_MUST_CHECK lk_status lk_canvas_create(lk_canvas *out, float pixel_mm, lk_error *err);

typedef struct {
    lk_ink ink;
    float amount;   // at the middle of the mark
    float width_mm; // at half of that
} lk_brush;

// A round mark. One that is finer than a pixel comes out wider and fainter.
void lk_canvas_dab(const lk_canvas *canvas, lk_brush brush, lk_vec2 at);

// A straight piece of a line; pieces laid end to end join without a blot.
void lk_canvas_line(const lk_canvas *canvas, lk_brush brush, lk_vec2 from, lk_vec2 to);

// Fills LK_INK_COUNT amounts for a point of the bust's surface. They fade to 0 toward the back.
void lk_canvas_read(float *inks, const lk_canvas *canvas, lk_vec3 p);
