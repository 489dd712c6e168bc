// reconstruct/maps/gradient/loan.h: cross frames for a camera whose polariser is fixed parallel. Diffuse
// light is the same from every side, so a cross-polarised camera's frames serve, carried over by the stereo
// depth.
#pragma once
#include "reconstruct/maps/gradient/sites.h"

// A zeroed loan is empty and safe to free.
typedef struct {
    lk_conditions conditions; // the borrowed frames, paired with the camera's own; none if nothing is lent
    lk_image pictures[LK_MAX_CONDITIONS]; // the lender's, in the borrower's colours and on its scale
    lk_lens lens, lender;                 // the borrower's, and that of the pictures
    lk_image depth_mm;                    // the stereo depth, with its gaps filled
    int depth_bin, site_bin;
    lk_image seen;  // on the sites' grid: 1 where the lender sees the surface
    lk_image share; // there too: each condition's cross over its parallel frame, for where it does not
} lk_loan;

// Borrows if the camera has only parallel frames, and one within 45 degrees of it has a cross frame for each.
// The sites' frames are then those of `out->conditions`. `depth_mm` and `depth_bin` are as the sites took
// them. The caller frees `out`, after a failure too.
LK_MUST_CHECK lk_status lk_loan_create(lk_loan *out, lk_sites *sites, const lk_frames *frames,
                                       const lk_conditions *conditions, const lk_image *depth_mm,
                                       int depth_bin, const lk_job *job, lk_error *err);
void lk_loan_free(lk_loan *loan);

// A tile of each of the first `count` frames: of the loan's conditions, or if it is empty of `frames`.
void lk_loan_tiles(lk_tile *out, const lk_loan *loan, const lk_frames *frames, int count, lk_rect rect);
