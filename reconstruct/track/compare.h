// reconstruct/track/compare.h: a sketch against the footage: which pixels to believe, and which way each
// would move.
#pragma once
#include "reconstruct/track/sketch.h"
#include "reconstruct/track/smear.h"

typedef struct {
    lk_image color;   // linear; any further channels are unused
    lk_image holdout; // one channel, 1 where something else is in front; or empty
} lk_plate;

// The normal equations of a shift of the picture there, in the footage's pixels.
typedef struct {
    float xx, xy, yy, x, y;
} lk_pixel_pull;

// Zeroed, it is empty and safe to free.
typedef struct {
    lk_sketch sketch;
    lk_image linear, plate; // the footage in the window, and the same as it is compared
    lk_image open;          // 0 where it is held out, or past its edge
    lk_image belief;        // how much each cell counted
    lk_image work;
    float scale;    // brings the face's brightness to about 1
    float likeness; // the correlation of the two pictures' gradients, over the face that is in the open
    float in_view;  // the share of the face that is
} lk_face_comparison;

// Round the model as it stands. Free `out` after a failure too.
LK_MUST_CHECK lk_status lk_face_comparison_create(lk_face_comparison *out, const lk_face_model *model,
                                                  const lk_plate *plate, float cell_mm, float margin_mm,
                                                  const lk_job *job, lk_error *err);
void lk_face_comparison_free(lk_face_comparison *comparison);

// Fits the light to the cells that were last believed, or at first to all. The sketch has been drawn.
LK_MUST_CHECK lk_status lk_face_comparison_fit_light(const lk_face_comparison *comparison,
                                                     lk_face_light *light, const lk_face_model *model,
                                                     const lk_job *job, lk_error *err);

// Sets a pull for each vertex, from the sketch as drawn, in units of the inverse of a variance. `settled`
// says that the pictures lie within a cell of each other, so that where they differ something else is in
// front; `smear` is then refined too.
LK_MUST_CHECK lk_status lk_face_compare(lk_pixel_pull *pulls, lk_smear *smear, lk_face_comparison *comparison,
                                        const lk_face_model *model, bool settled, const lk_job *job,
                                        lk_error *err);
