// calib/targets/chessboard_saddles.h: the places in a small picture that look like a chessboard's corners.
#pragma once
#include "core/geometry/vector2.h"
#include "core/image/image.h"

typedef struct {
    lk_vec2 at;
    lk_vec2 edges[2]; // unit vectors; the field clockwise from the first to the second is black
    float contrast;
    int next; // in its bucket, or -1
} lk_saddle;

// A zeroed list is empty and safe to free.
typedef struct {
    int count;
    lk_saddle *items; // the strongest first
    int across, down, *buckets;
} lk_saddles;

// `picture` is as lk_board_glance gives it.
LK_MUST_CHECK lk_status lk_saddles_find(lk_saddles *out, const lk_image *picture, lk_error *err);
void lk_saddles_free(lk_saddles *saddles);

// Lists up to `most` saddles within `radius` of `at`, and gives how many.
int lk_saddles_near(int *out, int most, const lk_saddles *saddles, lk_vec2 at, float radius);
