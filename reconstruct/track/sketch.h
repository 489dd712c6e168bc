// reconstruct/track/sketch.h: a quick picture of the face, on a window of the footage.
#pragma once
#include "core/image/image.h"
#include "reconstruct/track/light.h"

// A grid of square cells over the footage, which may reach past its edges.
typedef struct {
    lk_vec2 corner_px; // the top left of the first cell
    lk_vec2 cell_px;
    int width, height;
} lk_plate_window;

// Round the model's face as it stands, with cells `cell_mm` wide on it, and `margin_mm` to spare.
lk_plate_window lk_plate_window_round(const lk_face_model *model, float cell_mm, float margin_mm);

// The mean of `footage` in each cell, for as many channels as `out` has. A cell past the edge takes the
// nearest pixels.
void lk_plate_window_take(const lk_image *out, const lk_plate_window *window, const lk_image *footage,
                          const lk_job *job);

typedef struct {
    uint32_t triangle; // of the posed mesh
    float u, v;        // the shares of its second and third corners
} lk_sketch_spot;

// Zeroed, it is empty and safe to free.
typedef struct {
    lk_plate_window window;
    lk_image color, albedo; // 0 off the face
    lk_image trust;         // 0 off the face, toward its outline and where it turns away
    lk_sketch_spot *spots;  // where `trust` is not 0
    _Atomic uint64_t *cells;
    int samples; // along a cell's side
} lk_sketch;

LK_MUST_CHECK lk_status lk_sketch_create(lk_sketch *out, lk_plate_window window, int samples, lk_error *err);
void lk_sketch_free(lk_sketch *sketch);

// Under `light`, as lk_face_light_shade left it.
void lk_sketch_draw(const lk_sketch *sketch, const lk_face_model *model, const lk_face_light *light,
                    const lk_job *job);
