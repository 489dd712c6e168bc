// core/image/bin_mosaic.h: a small picture of a raw photograph, several times quicker than by demosaicing.
#pragma once
#include "core/image/photo.h"

bool lk_photo_is_bayer(const lk_photo *photo);

// Two planes on the grid of lk_camera_binned: the mean of each block's green photosites, and the share of
// its photosites that are clipped in its most clipped colour. `photo` is Bayer, and `bin` is 2 or more.
LK_MUST_CHECK lk_status lk_photo_bin_green(lk_image *out, const lk_photo *photo, int bin, lk_error *err);
