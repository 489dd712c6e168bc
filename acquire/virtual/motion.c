#include "acquire/virtual/motion.h"

#include "acquire/virtual/random.h"

// These are for a head at the origin, on a stage of scale 1.
static const lk_vec3 neck_mm = {0, -110, -30};
#define MUSCLE_SIGMA_MM 20.0f
static const struct {
    lk_vec2 centre_mm;
    lk_vec3 pull;
} muscles[] = {{{-36, -35}, {-0.48f, 0.8f, 0.36f}}, {{36, -35}, {0.48f, 0.8f, 0.36f}}, {{0, 50}, {0, 1, 0}}};

bool lk_virtual_moves(const lk_virtual_options *options) {
    return options->drift_mm > 0 || options->turn_deg > 0 || options->expression_mm > 0;
}

// Leaves the origin round a circle, at an uneven pace: a quarter of it, and a distance of 1, by time 1.
static lk_vec3 wander(float time, uint32_t key) {
    lk_vec3 u, v,
        axis = {lk_random_normal(key, 0), lk_random_normal(key, 1), lk_random_normal(key, 2) + 1e-3f};
    lk_tangents(&u, &v, lk_unit(axis));
    float angle_rad = LK_PI / 2 * (time + 0.1f * sinf(2 * LK_PI * time));
    return lk_scale(lk_add_scaled(lk_scale(u, sinf(angle_rad)), v, 1 - cosf(angle_rad)), sqrtf(0.5f));
}

// Of length up to 1, and 0 on the back of the head.
static lk_vec3 expression(lk_vec3 point_mm) {
    lk_vec3 sum = {0};
    for (size_t i = 0; i < sizeof muscles / sizeof *muscles; i++) {
        float mm2 =
            lk_square(point_mm.x - muscles[i].centre_mm.x) + lk_square(point_mm.y - muscles[i].centre_mm.y);
        sum = lk_add_scaled(sum, muscles[i].pull, expf(-mm2 / (2 * lk_square(MUSCLE_SIGMA_MM))));
    }
    return lk_scale(sum, lk_smoothstep(-50, 0, point_mm.z));
}

void lk_virtual_move(lk_vec3 *moved_mm, const lk_vec3 *points_mm, size_t count, float time,
                     const lk_virtual_options *options) {
    const lk_vec3 drift_mm = lk_scale(wander(time, lk_random_bits(options->seed, 1000)), options->drift_mm);
    const lk_vec3 turn_deg = lk_scale(wander(time, lk_random_bits(options->seed, 1001)), options->turn_deg);
    const lk_vec3 axis = lk_unit(turn_deg), pivot_mm = lk_scale(neck_mm, options->scale);
    const float angle_rad = lk_length(turn_deg) * LK_RADIANS_PER_DEGREE;
    const float sine = sinf(angle_rad), versine = 1 - cosf(angle_rad);
    for (size_t i = 0; i < count; i++) {
        lk_vec3 p = points_mm[i];
        if (options->expression_mm > 0)
            p = lk_add_scaled(p, expression(lk_scale(p, 1 / options->scale)), options->expression_mm * time);
        lk_vec3 across = lk_cross(axis, lk_sub(p, pivot_mm)); // Rodrigues' formula
        p = lk_add_scaled(lk_add_scaled(p, across, sine), lk_cross(axis, across), versine);
        moved_mm[i] = lk_add(p, drift_mm);
    }
}
