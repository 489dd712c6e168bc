// core/solve/least_squares.h: small dense fits, on LAPACKE.
#pragma once
#include "core/error.h"

// The shortest x that minimises |a x - b|. `a` is row-major, `rows` by `columns`, and is overwritten, as
// is `b`, which has room for the larger of the two counts and begins with x afterwards. Directions
// weaker than `cutoff` times the strongest are left at 0; `rank`, unless NULL, says how many were not.
LK_MUST_CHECK lk_status lk_least_squares(double *b, int *rank, double *a, int rows, int columns,
                                         double cutoff, lk_error *err);
