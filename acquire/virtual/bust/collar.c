#include "acquire/virtual/bust/collar.h"

#include "acquire/virtual/bust/curve.h"

enum { COLUMNS = 161, ROWS = 40 };

#define HEM_MM (-158.0f)

// The neckline is lowest in front. The collar stands off the neck, and the shirt below it lies closer.
static lk_vec3 cloth_point(const lk_kit *kit, float round_rad, float down) {
    static const lk_curve clearance_mm = {{{0, 0}, {0.03f, 4}, {0.36f, 6}, {0.41f, 2.5f}}};
    const lk_vec3 axis = {0, lk_mix(-100 - 12 * cosf(round_rad), HEM_MM, down), -45};
    lk_skin_point skin = {.at_mm = axis};
    (void)lk_kit_find_skin(&skin, kit, axis, (lk_vec3){sinf(round_rad), 0, cosf(round_rad)});
    const float folds_mm = down * sinf(17 * round_rad + 3 * down);
    const lk_vec3 outward = lk_unit((lk_vec3){sinf(round_rad), down, cosf(round_rad)});
    return lk_add_scaled(skin.at_mm, outward, lk_curve_at(&clearance_mm, down) + folds_mm);
}

void lk_collar_add(const lk_kit *kit) {
    lk_vec3 points[ROWS][COLUMNS];
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++) // off the midline, where a ray could slip through
            points[row][column] = cloth_point(kit, LK_PI * (2 * ((float)column + 0.3f) / (COLUMNS - 1) - 1),
                                              (float)row / (ROWS - 1));
    lk_kit_add_sheet(kit, points[0], COLUMNS, ROWS, LK_SWATCH_CLOTH);
}
