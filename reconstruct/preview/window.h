// reconstruct/preview/window.h: the part of a frame that a panel shows.
#pragma once
#include "core/image/image.h"
#include "core/job.h"

// In shares of the frame's width and height, from its top left corner, so that it fits a binned image
// too. It may reach beyond the frame. A zeroed window is not yet chosen.
typedef struct {
    float x, y, width, height;
    int panel_width, panel_height; // the pixels that it is drawn on
} lk_window;

// The whole of `image`, widened if it is a thin strip.
lk_window lk_window_whole(const lk_image *image);

// The pixels of `image` that are not zero, with a margin; not chosen if there are none.
lk_window lk_window_around(const lk_image *image);

// The pixels of `image` that the window covers.
lk_rect lk_window_pixels(lk_window window, const lk_image *image);

// The window's panel: each pixel is the mean of the area that it covers, and 0 beyond the frame.
LK_MUST_CHECK lk_status lk_window_resample(lk_image *out, const lk_image *image, lk_window window,
                                           const lk_job *job, lk_error *err);
