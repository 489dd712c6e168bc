#include "acquire/virtual/performance.h"

#include "acquire/virtual/options.h"
#include "acquire/virtual/random.h"

#include <string.h>

enum { EYES_CLOSED = 43 };

// Deviations along each axis, as against a headrest.
#define SHIFT_MM 1.0f
#define TILT_DEG 0.7f

lk_rotation lk_chair_turn(float turn_deg) {
    return lk_rotation_about((lk_vec3){0, 1, 0}, turn_deg * LK_RADIANS_PER_DEGREE);
}

static lk_vec3 draw(uint32_t key, uint32_t first, float deviation) {
    return lk_scale((lk_vec3){lk_random_normal(key, first), lk_random_normal(key, first + 1),
                              lk_random_normal(key, first + 2)},
                    deviation);
}

lk_performance lk_performance_of(const lk_listed_shot *shot, uint32_t seed) {
    lk_performance out = {.stage_from_sitter = lk_unmoved};
    for (int side = 0; side < LK_FACE_SIDES; side++) {
        out.units.weights[side][EYES_CLOSED] = shot->eyes_closed;
        if (shot->side && strcmp(shot->side, side == LK_FACE_LEFT ? "left" : "right") != 0) continue;
        for (int i = 0; i < shot->unit_count; i++)
            if (shot->units[i] < LK_ACTION_UNIT_COUNT) out.units.weights[side][shot->units[i]] = 1;
    }
    if (!shot->unit_count && !shot->eyes_closed && shot->turn_deg == 0) return out;
    const uint32_t key = lk_random_of_text(seed, shot->name);
    const lk_vec3 tilt_rad = draw(key, 0, TILT_DEG * LK_RADIANS_PER_DEGREE);
    lk_placement *place = &out.stage_from_sitter;
    place->rotation = lk_rotation_compose(lk_chair_turn(shot->turn_deg),
                                          lk_rotation_about(lk_unit(tilt_rad), lk_length(tilt_rad)));
    place->translation_mm = draw(key, 3, SHIFT_MM);
    return out;
}
