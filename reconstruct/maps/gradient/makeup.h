// reconstruct/maps/gradient/makeup.h: finds makeup dots: small, round, of a colour or darkness that skin does
// not have, and several alike. Moles and freckles are browner than the skin around them, and no two are the
// same.
#pragma once
#include "core/image/image.h"
#include "core/job.h"

enum { LK_MAX_DOTS = 4096 };

// An ellipse, in the pixels of the picture that it was found in.
typedef struct {
    lk_vec2 centre;
    lk_vec3 shape; // the covariance of its pixels, as xx, xy and yy: a quarter of its squared radii
    lk_vec3 loss;  // the share of the skin's red, green and blue that it takes away
} lk_spot;

// `picture` is linear sRGB under even light, in which a dot is 3 pixels to a fortieth of the picture across.
// `spots` has room for LK_MAX_DOTS.
LK_MUST_CHECK lk_status lk_makeup_find(lk_spot *spots, int *count, const lk_image *picture, const lk_job *job,
                                       lk_error *err);
