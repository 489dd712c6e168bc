#include "acquire/virtual/bust/organs.h"

#include "acquire/virtual/bust/loops.h"

enum {
    FINEST = 4,
    COLUMNS_EACH = 12,
    ROWS_EACH = 10,
    MOST_POINTS = (FINEST * COLUMNS_EACH + 1) * (FINEST * ROWS_EACH + 1)
};

// The direction of a ball's grid point: rows go from +Z out to `reach_deg`.
static lk_vec3 ball_direction(int point, int columns, int rows, float reach_deg) {
    const int row = point / columns, column = point % columns;
    const float out_rad = reach_deg * LK_PI / 180 * (float)row / (float)(rows - 1);
    const float round_rad = 2 * LK_PI * (float)column / (float)(columns - 1);
    return (lk_vec3){sinf(out_rad) * cosf(round_rad), sinf(out_rad) * sinf(round_rad), cosf(out_rad)};
}

void lk_organs_add_eyeball(const lk_kit *kit, lk_vec3 centre_mm, lk_rotation gaze) {
    const int columns = FINEST * COLUMNS_EACH + 1, rows = FINEST * ROWS_EACH + 1;
    const float cornea_mm = 0.9f, iris_sine = sinf(LK_IRIS_REACH_DEG * LK_PI / 180);
    lk_vec3 points[MOST_POINTS];
    for (int i = 0; i < MOST_POINTS; i++) {
        const lk_vec3 d = ball_direction(i, columns, rows, LK_EYEBALL_REACH_DEG);
        const float bulge_mm = cornea_mm * lk_max(1 - (1 - d.z * d.z) / lk_square(iris_sine), 0);
        points[i] = lk_add_scaled(centre_mm, lk_rotate(gaze, d), LK_EYE_RADIUS_MM + bulge_mm);
    }
    lk_kit_add_sheet(kit, points, columns, rows, LK_SWATCH_EYEBALL);
}

void lk_organs_add_block(const lk_kit *kit, lk_oval block, float turn_rad, int fineness, lk_swatch swatch) {
    const int columns = fineness * COLUMNS_EACH + 1, rows = fineness * ROWS_EACH + 1;
    lk_vec3 points[MOST_POINTS];
    for (int i = 0; i < columns * rows; i++) {
        const lk_vec3 d = ball_direction(i, columns, rows, 180), squares = {d.x * d.x, d.y * d.y, d.z * d.z};
        const float out = 1 / sqrtf(lk_length(squares));
        const lk_vec3 p = {out * d.x * block.radii.x, out * d.y * block.radii.y, out * d.z * block.radii.z};
        points[i] = lk_add(block.centre, (lk_vec3){p.x * cosf(turn_rad) + p.z * sinf(turn_rad), p.y,
                                                   p.z * cosf(turn_rad) - p.x * sinf(turn_rad)});
    }
    lk_kit_add_sheet(kit, points, columns, rows, swatch);
}
