#include "core/geometry/placement.h"

lk_rotation lk_rotation_about(lk_vec3 unit_axis, float angle_rad) {
    return (lk_rotation){lk_scale(unit_axis, sinf(angle_rad / 2)), cosf(angle_rad / 2)};
}

static float rotation_dot(lk_rotation a, lk_rotation b) { return lk_dot(a.axis, b.axis) + a.w * b.w; }

static lk_rotation blend(lk_rotation a, float of_a, lk_rotation b, float of_b) {
    const lk_rotation sum = {lk_add_scaled(lk_scale(a.axis, of_a), b.axis, of_b), a.w * of_a + b.w * of_b};
    const float inverse = 1 / sqrtf(rotation_dot(sum, sum));
    return (lk_rotation){lk_scale(sum.axis, inverse), sum.w * inverse};
}

// Each of these is the quaternion times four of one of its own parts. The longest is the most exact.
lk_rotation lk_rotation_from_axes(lk_vec3 x, lk_vec3 y, lk_vec3 z) {
    const lk_rotation forms[4] = {{{y.z - z.y, z.x - x.z, x.y - y.x}, 1 + x.x + y.y + z.z},
                                  {{1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z}, y.z - z.y},
                                  {{x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y}, z.x - x.z},
                                  {{z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z}, x.y - y.x}};
    int best = 0;
    for (int i = 1; i < 4; i++)
        if (rotation_dot(forms[i], forms[i]) > rotation_dot(forms[best], forms[best])) best = i;
    return blend(forms[best], 1, forms[best], 0);
}

lk_rotation lk_rotation_compose(lk_rotation second, lk_rotation first) {
    const lk_vec3 axis = lk_add_scaled(lk_add_scaled(lk_cross(second.axis, first.axis), second.axis, first.w),
                                       first.axis, second.w);
    return (lk_rotation){axis, second.w * first.w - lk_dot(second.axis, first.axis)};
}

lk_rotation lk_rotation_from_degrees(lk_vec3 turns_deg) {
    const lk_vec3 rad = lk_scale(turns_deg, LK_PI / 180);
    const lk_rotation tilt = lk_rotation_compose(lk_rotation_about((lk_vec3){1, 0, 0}, rad.x),
                                                 lk_rotation_about((lk_vec3){0, 0, 1}, rad.z));
    return lk_rotation_compose(lk_rotation_about((lk_vec3){0, 1, 0}, rad.y), tilt);
}

lk_vec3 lk_rotation_degrees(lk_rotation rotation) {
    const lk_vec3 x = lk_rotate(rotation, (lk_vec3){1, 0, 0}), y = lk_rotate(rotation, (lk_vec3){0, 1, 0});
    const lk_vec3 z = lk_rotate(rotation, (lk_vec3){0, 0, 1});
    return lk_scale((lk_vec3){atan2f(-z.y, hypotf(z.x, z.z)), atan2f(z.x, z.z), atan2f(x.y, y.y)},
                    180 / LK_PI);
}

lk_rotation lk_rotation_mix(lk_rotation a, lk_rotation b, float share_of_b) {
    const float cosine = rotation_dot(a, b), side = cosine < 0 ? -1 : 1;
    if (side * cosine > 0.9999f) return blend(a, 1 - share_of_b, b, side * share_of_b);
    const float angle_rad = acosf(side * cosine);
    return blend(a, sinf((1 - share_of_b) * angle_rad), b, side * sinf(share_of_b * angle_rad));
}

lk_placement lk_placement_mix(const lk_placement *a, const lk_placement *b, float share_of_b) {
    return (lk_placement){lk_lerp(a->translation_mm, b->translation_mm, share_of_b),
                          lk_rotation_mix(a->rotation, b->rotation, share_of_b),
                          lk_lerp(a->scale, b->scale, share_of_b)};
}

lk_movement lk_movement_still(lk_placement placement) {
    return (lk_movement){.count = 1, .steps = {placement}, .before = placement, .after = placement};
}

bool lk_movement_is_none(const lk_movement *motion) {
    const lk_placement *p = motion->steps;
    return motion->count < 2 && lk_length(p->translation_mm) == 0 && lk_length(p->rotation.axis) == 0 &&
           lk_length(lk_sub(p->scale, lk_unmoved.scale)) == 0;
}
