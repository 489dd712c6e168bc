// reconstruct/preview/orientation.h: how a picture as shown lies in the picture as stored.
#pragma once
#include <stdbool.h>

// Shown x and y are first swapped, and then run backwards along the stored axes.
typedef struct {
    bool swap, reverse_x, reverse_y;
} lk_orientation;

// Anything but EXIF's 2 to 8 is upright.
static inline lk_orientation lk_orientation_from_exif(int exif) {
    return (lk_orientation){exif >= 5 && exif <= 8, exif == 2 || exif == 3 || exif == 7 || exif == 8,
                            exif == 3 || exif == 4 || exif == 6 || exif == 7};
}
