// reconstruct/merge/warp.h: a view's pictures as they would be had the skin lain where its bend puts it.
#pragma once
#include "reconstruct/merge/bend.h"

// For each pixel of the view binned by `bin`, how far away the skin that belongs there was seen, as
// lk_warp_tile takes it. `camera` is the view's, in the scan's own frame. The caller releases `shift_px`.
LK_MUST_CHECK lk_status lk_bend_shifts(lk_image *shift_px, const lk_outline *outline, const lk_camera *camera,
                                       int bin, lk_error *err);

// Clears the pixels of `rows`, which begin at row `top` of that grid, that the outline's fate does not keep.
void lk_clear_dropped(const lk_image *rows, int top, const lk_outline *outline, int bin);

// Resamples the rows of `out`, which begin at row `top`, from `image`, which has one or three channels. A
// pixel that would draw on one that is all 0 becomes 0, and so, unless `step_limit` is 0, does one beside a
// step in depth.
void lk_warp_rows(const lk_image *out, int top, const lk_image *image, const lk_image *shift_px,
                  float step_limit);
