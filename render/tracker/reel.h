// render/tracker/reel.h: frames of footage at several sizes, in either direction.
#pragma once
#include "render/footage/footage.h"

enum { LK_REEL_LEVELS = 8 };

// Zeroed, it is empty and safe to free.
typedef struct {
    lk_footage *footage;
    lk_footage_facts facts;
    lk_image levels[LK_REEL_LEVELS]; // of the frame that was last shown, each half the one before; the first
                                     // is borrowed
    // A video cannot be read backward, so the frames from `held_first` on are read at once.
    int held_first, held_count, room;
    lk_image *held;
} lk_reel;

// Free `out` after a failure too.
LK_MUST_CHECK lk_status lk_reel_open(lk_reel *out, const char *name, const lk_footage_options *options,
                                     lk_error *err);
void lk_reel_free(lk_reel *reel);

// `then_frame` is the last that will be asked for in this direction. `out` is borrowed until the next call.
LK_MUST_CHECK lk_status lk_reel_read(lk_image *out, lk_reel *reel, int frame, int then_frame,
                                     const lk_job *job, lk_error *err);

// The same, into `levels`.
LK_MUST_CHECK lk_status lk_reel_show(lk_reel *reel, int frame, int then_frame, const lk_job *job,
                                     lk_error *err);
