#include "acquire/virtual/bust/lids.h"

#include "acquire/virtual/bust/features.h"
#include "acquire/virtual/bust/solid.h"

#define UPPER_OPEN_MM 8.6f
#define LOWER_OPEN_MM (-0.6f)
#define THINNEST_LID_MM 1.25f

// Against x: the share of its middle's travel that each part of a lid has.
static const lk_curve travel = {{{15, -0.1f},
                                 {16.5f, 0},
                                 {19.5f, 0.24f},
                                 {24, 0.77f},
                                 {30.5f, 1},
                                 {37, 0.89f},
                                 {42, 0.5f},
                                 {46, 0},
                                 {47, -0.12f}}};

// Raises a point, keeping its distance from the axis that the lids turn about.
static lk_vec3 swing(lk_vec3 p, float rise_mm) {
    const lk_vec3 from = lk_sub(p, lk_eye_centre_mm);
    if (from.z <= 0) return p; // past the corner, where nothing rises
    const float ahead_mm2 = from.z * from.z + from.y * from.y - lk_square(from.y + rise_mm);
    return (lk_vec3){p.x, p.y + rise_mm,
                     lk_eye_centre_mm.z + sqrtf(lk_max(ahead_mm2, 0.25f * from.z * from.z))};
}

// As the lid rises its crease draws in, and the skin above comes forward over it.
static float fold_mm(lk_vec3 p) {
    static const lk_curve section = {{{-7, 0}, {-1.5f, -0.7f}, {0, -0.8f}, {2.2f, 0.55f}, {8, 0}}};
    static const lk_curve strength = {{{15, 0}, {24, 0.9f}, {38, 1}, {51, 0}}};
    return lk_curve_at(&strength, p.x) * lk_curve_at(&section, p.y - lk_curve_at(&lk_lid_crease, p.x));
}

static lk_vec3 move_left(const lk_lids *lids, lk_vec3 p, lk_rim_place rim) {
    const float height_mm = lk_opening_height_mm(LK_OPENING_EYE, p, rim);
    const float lower_mm = LOWER_OPEN_MM + lids->lower_mm;
    const float upper_mm = lk_mix(lk_max(UPPER_OPEN_MM + lids->upper_mm, lower_mm), lower_mm, lids->shut);
    const float share = lk_max(lk_curve_at(&travel, p.x), 0);
    // The upper lid's skin gathers evenly below its crease, which gives way only to a wide stare.
    const float span_mm = 6.5f + share * lk_max(6.8f, upper_mm - 2.2f),
                up = lk_clamp(height_mm / span_mm, 0, 1);
    const float gathered =
        (1 - up) * (1 + 0.25f * up * (1 - 3 * up) * (1 - up)) * lk_smoothstep(1.15f, 0.8f, up);
    const float rise_mm =
        share * (height_mm > 0 ? upper_mm * gathered : lower_mm * lk_smoothstep(-13, 0, height_mm));
    lk_vec3 moved = swing(p, rise_mm);
    moved.z += fold_mm(p) * lk_clamp(upper_mm / UPPER_OPEN_MM, 0, 1);
    const lk_vec3 from = lk_sub(moved, lk_eye_centre_mm);
    const float radius_mm = lk_solid_trim(lk_length(from), LK_EYE_RADIUS_MM + THINNEST_LID_MM, 1);
    return lk_add_scaled(moved, lk_unit(from), radius_mm - lk_length(from));
}

lk_vec3 lk_lids_move(const lk_lids *lids, lk_vec3 p, lk_rim_place rim) {
    if (p.z < 45 || p.y < 10 || p.y > 55) return lk_rim_sink(p, rim);
    const lk_vec3 left = move_left(lids, lk_left_side(p), rim);
    return lk_rim_sink((lk_vec3){copysignf(left.x, p.x), left.y, left.z}, rim);
}
