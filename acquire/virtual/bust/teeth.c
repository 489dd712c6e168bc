#include "acquire/virtual/bust/teeth.h"

#include "acquire/virtual/bust/organs.h"

enum { TEETH_A_SIDE = 7, GUM_COLUMNS = 41, GUM_ROWS = 5 };

typedef struct {
    float front_mm, bite_mm;         // z of the arch's front, and y of the incisors' edges
    float root;                      // which way that is along y
    lk_vec3 crowns_mm[TEETH_A_SIDE]; // width, height and thickness, from the midline back
} arch;

// clang-format off
static const arch arches[2] = {
    {64.6f, -35.2f, -1, {{5.4f, 10, 3.4f}, {5.9f, 10, 3.4f}, {6.8f, 10.6f, 5}, {7, 9.4f, 7}, {7, 9, 7.6f}, {10.6f, 8.4f, 10}, {10, 8, 10}}},
    {67.6f, -35.4f, 1, {{8.6f, 12.4f, 3.6f}, {6.8f, 11, 3.6f}, {7.6f, 12, 5.4f}, {7, 10, 8}, {6.8f, 9.4f, 8.4f}, {10, 8.6f, 10}, {9.4f, 8, 10}}},
};
// clang-format on

// The point that lies `along_mm` round the arch from its front, and which way the arch faces there.
static lk_vec3 arch_point(float *turn_rad, const arch *a, float along_mm) {
    enum { STEPS = 16 };
    static const lk_curve turn_deg = {{{-16, -37}, {0, 0}, {16, 37}, {28, 64}, {55, 80}}};
    lk_vec3 p = {0, a->bite_mm + 0.05f * fabsf(along_mm), a->front_mm};
    for (int i = 0; i < STEPS; i++) {
        *turn_rad = copysignf(
            lk_curve_at(&turn_deg, fabsf(along_mm) * ((float)i + 0.5f) / STEPS) * LK_PI / 180, along_mm);
        p = lk_add_scaled(p, (lk_vec3){cosf(*turn_rad), 0, -sinf(*turn_rad)}, along_mm / STEPS);
    }
    return p;
}

static void add_gum(const lk_kit *kit, const arch *a) {
    // Outward from the arch, and toward the roots
    static const lk_vec2 section_mm[GUM_ROWS] = {{0.6f, 16}, {2.1f, 11}, {1.2f, 8.2f}, {-5, 8}, {-14, 15}};
    lk_vec3 points[GUM_ROWS][GUM_COLUMNS];
    for (int column = 0; column < GUM_COLUMNS; column++) {
        const float across = 2 * (float)column / (GUM_COLUMNS - 1) - 1;
        float turn_rad;
        const lk_vec3 p = arch_point(&turn_rad, a, 56 * across);
        for (int row = 0; row < GUM_ROWS; row++) {
            const lk_vec2 s = section_mm[row];
            const float rootward_mm = s.y - 2 * fabsf(across) - (a->root < 0 ? 1.4f : 0);
            points[row][column] =
                lk_add(p, (lk_vec3){s.x * sinf(turn_rad), a->root * rootward_mm, s.x * cosf(turn_rad)});
        }
    }
    lk_kit_add_sheet(kit, points[0], GUM_COLUMNS, GUM_ROWS, LK_SWATCH_MOUTH_LINING);
}

void lk_teeth_add(const lk_kit *kit, bool upper) {
    const arch *a = &arches[upper];
    for (int side = -1; side <= 1; side += 2) {
        float along_mm = 0, turn_rad;
        for (const lk_vec3 *crown = a->crowns_mm; crown < a->crowns_mm + TEETH_A_SIDE; crown++) {
            lk_vec3 centre = arch_point(&turn_rad, a, (float)side * (along_mm + crown->x / 2));
            // Their outer faces keep to the arch, however thick they are.
            centre = lk_add_scaled(centre, (lk_vec3){sinf(turn_rad), 0, cosf(turn_rad)}, 1.8f - crown->z / 2);
            centre.y += a->root * crown->y / 2;
            lk_organs_add_block(kit, (lk_oval){centre, lk_times(*crown, (lk_vec3){0.53f, 0.5f, 0.5f})},
                                turn_rad, 2, LK_SWATCH_TOOTH);
            along_mm += crown->x;
        }
    }
    add_gum(kit, a);
    if (!upper)
        lk_organs_add_block(kit, (lk_oval){{0, -42, 36}, {15.5f, 6.5f, 22}}, 0, 4, LK_SWATCH_MOUTH_LINING);
}
