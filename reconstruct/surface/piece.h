// reconstruct/surface/piece.h: one view's part of a surface, as a depth map that is fitted to its neighbours.
#pragma once
#include "reconstruct/surface/parts.h"

// A zeroed piece is empty and safe to free.
typedef struct {
    lk_camera camera;  // the view's or its range map's, cropped
    lk_image depth_mm; // the part, with a margin until it is cut
    lk_part part;
    int left, top;    // of the crop
    int range_bin;    // the piece's pixels to one of the range map's
    float step_limit; // the range map's
} lk_piece;

// Crops a piece that has its `part` to that and a margin, on the camera's own grid if `full_size`. Gives the
// range map within it, which the caller frees after a failure too, but no depth yet.
LK_MUST_CHECK lk_status lk_piece_crop(lk_piece *piece, lk_range_map *range, const lk_normal_view *view,
                                      bool full_size, const lk_job *job, lk_error *err);

// Bends `pieces[index]` to lie exactly on the earlier pieces wherever it overlaps their parts. The bend dies
// away gently into its own.
LK_MUST_CHECK lk_status lk_piece_bend(const lk_piece *pieces, int index, const lk_job *job, lk_error *err);

// Cuts `pieces[index]` back to its part, and to about a pixel short of the earlier pieces, which are cut
// already.
void lk_piece_cut(const lk_piece *pieces, int index, const lk_job *job);

void lk_piece_free(lk_piece *piece);
