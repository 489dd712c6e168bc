// reconstruct/preview/sheet.h: pictures of one size, laid out with their labels.
#pragma once
#include "core/image/image.h"
#include "reconstruct/preview/orientation.h"

typedef struct {
    const lk_image *image; // grey or linear sRGB, as stored
    char label[48];        // printable ASCII
} lk_sheet_entry;

// Copies `image` to `at`, which is its size as shown.
void lk_sheet_place(const lk_image *sheet, lk_rect at, const lk_image *image, lk_orientation orientation);

// Draws from one to six entries, turned as shown.
LK_MUST_CHECK lk_status lk_sheet_draw(lk_image *out, const lk_sheet_entry *entries, int count,
                                      lk_orientation orientation, lk_error *err);
