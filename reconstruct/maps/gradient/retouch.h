// reconstruct/maps/gradient/retouch.h: paints makeup dots out of the frames as they are read, and so out of
// every map. Each is covered with the smoothest continuation of the skin around it; no pores are made up.
#pragma once
#include "reconstruct/maps/gradient/loan.h"

// A zeroed one paints nothing, and is safe to free.
typedef struct {
    int count, frames;
    struct lk_patch *patches;
    lk_vec3 *rims; // the sums of the colours around each patch, in each frame
} lk_retouch;

// Finds the dots in `frames`, whose own conditions are `own`, binned by `bin`. It will paint the first
// `frame_count` of lk_loan_tiles. The caller frees `out`, after a failure too.
LK_MUST_CHECK lk_status lk_retouch_create(lk_retouch *out, const lk_frames *frames, const lk_conditions *own,
                                          int bin, const lk_loan *loan, int frame_count, const lk_job *job,
                                          lk_error *err);
void lk_retouch_free(lk_retouch *retouch);

void lk_retouch_paint(lk_tile *tiles, const lk_retouch *retouch, lk_rect rect);

// Lowers a one-channel weight, of the camera's size, to a tenth wherever paint went.
void lk_retouch_mark(const lk_image *weight, const lk_retouch *retouch);
