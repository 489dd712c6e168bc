#include "acquire/virtual/bust/jaw.h"

#include "acquire/virtual/bust/curve.h"
#include "core/geometry/placement.h"

static const lk_vec3 hinge_mm = {0, 8, -10};

// The hinge glides forward and down as it opens.
static const lk_vec3 glide_mm_per_deg = {0, -0.12f, 0.5f};

lk_vec3 lk_jaw_move(const lk_jaw *jaw, lk_vec3 p, float share) {
    const lk_vec3 from = lk_sub(p, hinge_mm);
    const lk_vec3 turned =
        lk_rotate(lk_rotation_about((lk_vec3){1, 0, 0}, share * jaw->open_deg * LK_PI / 180), from);
    lk_vec3 slide_mm = lk_add_scaled(jaw->slide_mm, glide_mm_per_deg, jaw->open_deg);
    slide_mm.x *= lk_clamp(from.z / 80, 0, 1); // it swings sideways about the hinge
    return lk_add_scaled(lk_add(p, lk_sub(turned, from)), slide_mm, share);
}

// The face unrolled: x is the way round from the midline, and y the height above a line that runs along the
// lips and then up to the hinge.
static lk_vec2 unroll(lk_vec3 p, lk_rim_place rim) {
    const float round_mm = fabsf(p.x) + 0.75f * lk_max(58 - p.z, 0) * lk_smoothstep(58, 40, p.z);
    const float rise_mm = 0.4f * lk_max(round_mm - 30, 0) * lk_smoothstep(30, 60, round_mm);
    return (lk_vec2){round_mm, lk_opening_height_mm(LK_OPENING_MOUTH, lk_left_side(p), rim) - rise_mm};
}

// The sine of the angle in elliptic coordinates about the mouth's corners, eased where it is steep beside
// them.
float lk_jaw_upperness(lk_vec3 p, lk_rim_place rim) {
    const lk_vec2 at = unroll(p, rim);
    const float near_mm = hypotf(at.x - LK_MOUTH_CORNER_MM, at.y),
                far_mm = hypotf(at.x + LK_MOUTH_CORNER_MM, at.y);
    const float cosine = (far_mm - near_mm) / (2 * LK_MOUTH_CORNER_MM);
    return copysignf(sqrtf(lk_max(1 - cosine * cosine, 0) * near_mm / (near_mm + 3)), at.y);
}

float lk_jaw_share(const lk_jaw *jaw, lk_vec3 p, lk_rim_place rim) {
    const lk_vec2 at = unroll(p, rim);
    const float band = lk_mix(1, 0.6f, lk_smoothstep(26, 70, at.x));
    const float parted = lk_smoothstep(band, -band, lk_jaw_upperness(p, rim)),
                sealed = lk_smoothstep(26, -30, at.y);
    const float under_jaw_mm = -0.88f * (p.y + 80) - 0.47f * (p.z - 59);
    return lk_mix(parted, sealed, jaw->seal) * lk_smoothstep(28, -25, p.y) *
           lk_smoothstep(75, 0, under_jaw_mm) * lk_smoothstep(-38, 6, p.z);
}
