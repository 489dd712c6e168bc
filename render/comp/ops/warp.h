// render/comp/ops/warp.h: a picture through a homography, with a filter that widens where it shrinks.
#pragma once
#include "render/comp/op.h"
#include "render/comp/ops/sieve.h"

typedef struct {
    int filter;       // an lk_sieve
    bool clamp;       // as lk_sieve_clamp_row
    bool repeat_edge; // else what lies beyond the source is clear
} lk_warp_options;

// The parameters of a `settings` type whose field `warp` is those options.
#define LK_WARP_PARAM(field, what)                                                                           \
#field, offsetof(settings, warp.field), sizeof(((lk_warp_options *)0)->field), LK_PARAM_##what
#define LK_WARP_PARAMS                                                                                       \
    {LK_WARP_PARAM(filter, CHOICE), .initial = LK_SIEVE_CUBIC, .choices = lk_sieve_names},                   \
        {LK_WARP_PARAM(clamp, FLAG), .initial = 1}, {                                                        \
        LK_WARP_PARAM(repeat_edge, FLAG), .initial = 0                                                       \
    }

// Fills step->out. A map that flattens the source leaves it clear.
void lk_picture_warp(const lk_step *step, const lk_image *source, lk_homography out_from_source,
                     const lk_warp_options *options);
