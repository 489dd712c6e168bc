#include "acquire/virtual/bust/loops.h"

#include "acquire/virtual/bust/features.h"

// Of shut lids and lips from the line between them.
#define CLEARANCE_MM 0.04f

static const struct {
    const lk_curve *seam;
    float middle_mm, half_width_mm;
    // The last loop is level at this height, and reaches this far past the corners, below and above.
    float level_mm, beyond_mm, below_mm, above_mm;
    float parting_mm; // of each edge in the UVs
} shapes[LK_OPENING_COUNT] = {
    [LK_OPENING_EYE] = {&lk_lash_line, 31.25f, 14.75f, 31.4f, 4, 7.8f, 8.6f, 1.6f},
    [LK_OPENING_MOUTH] = {&lk_lip_seam, 0, LK_MOUTH_CORNER_MM, -34.7f, 5.5f, 11.3f, 10.5f, 2.4f},
};

lk_loop_point lk_loop_at(lk_opening opening, int loop, float turn) {
    const float sine = sinf(2 * LK_PI * turn), cosine = cosf(2 * LK_PI * turn);
    // Even steps along the edge would leave too few to fan round its corners.
    const float along = lk_mix(4 * fabsf(turn - 0.5f) - 1, cosine, 0.4f);
    const float share = (float)lk_max_int(loop, 0) / LK_DRAWN_LOOPS, out = share * (0.6f + 0.4f * share);
    const float inward = (float)lk_max_int(-loop, 0) / LK_RIM_LOOPS;
    const lk_vec3 way = lk_unit((lk_vec3){lk_mix(0.08f, 1, powf(out, 0.75f)) * cosine, sine, 0});
    const float side = fabsf(sine) < 1e-3f ? 0 : copysignf(1, sine);

    const float edge_x = shapes[opening].middle_mm + shapes[opening].half_width_mm * along;
    const float drawn_in_mm = 0.6f * inward * along;
    const float slope_mm =
        lk_curve_at(shapes[opening].seam, edge_x - drawn_in_mm) - lk_curve_at(shapes[opening].seam, edge_x);
    const float reach_mm = side > 0 ? shapes[opening].above_mm : shapes[opening].below_mm;
    lk_vec2 at = {edge_x + out * shapes[opening].beyond_mm * way.x,
                  lk_mix(lk_curve_at(shapes[opening].seam, edge_x), shapes[opening].level_mm, out) +
                      out * reach_mm * way.y + side * CLEARANCE_MM};
    if (at.x < 1e-3f) at.x = 0;
    const lk_vec2 parted = {at.x - drawn_in_mm, at.y + slope_mm +
                                                    shapes[opening].parting_mm * sine /
                                                        hypotf(0.35f * cosine, sine) *
                                                        (1 - out - 0.7f * inward)};
    return (lk_loop_point){at, {at.x > 0 ? parted.x : 0, parted.y}, {side, inward}};
}

lk_vec3 lk_rim_sink(lk_vec3 p, lk_rim_place rim) {
    if (rim.inward <= 0) return p;
    if (p.y < 0) {
        const float flare_mm = 1.2f * lk_square(lk_max(2 * rim.inward - 1, 0));
        return lk_add(p, (lk_vec3){-0.03f * p.x * rim.inward, rim.side * flare_mm, -5 * rim.inward});
    }
    // The rim ends just inside the eyeball, so that no gap shows between them.
    const lk_vec3 centre = {copysignf(lk_eye_centre_mm.x, p.x), lk_eye_centre_mm.y, lk_eye_centre_mm.z};
    const lk_vec3 on_ball = lk_add_scaled(centre, lk_unit(lk_sub(p, centre)), LK_EYE_RADIUS_MM - 0.4f);
    return lk_lerp(p, on_ball, rim.inward);
}

float lk_opening_height_mm(lk_opening opening, lk_vec3 p, lk_rim_place rim) {
    const float height_mm = p.y - lk_curve_at(shapes[opening].seam, p.x);
    if (fabsf(height_mm) > 1 || fabsf(p.x - shapes[opening].middle_mm) > shapes[opening].half_width_mm)
        return height_mm;
    return rim.side * lk_max(fabsf(height_mm), CLEARANCE_MM);
}
