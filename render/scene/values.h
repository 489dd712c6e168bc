// render/scene/values.h: the values of a scene that may have keyframes, and the checks on an object's keys.
#pragma once
#include "core/formats/curves.h"
#include "core/formats/known_keys.h"
#include "core/geometry/placement.h"

#include <stdint.h>

typedef enum {
    LK_POSITION,
    LK_ROTATION,
    LK_TARGET,
    LK_ROLL,
    LK_SCALE,
    LK_COLOR,
    LK_SPECULAR,
    LK_ROUGHNESS,
    LK_SCATTER,
    LK_INDEX,
    LK_INTENSITY,
    LK_SIZE,
    LK_DIAMETER,
    LK_ANGLE,
    LK_TURN,
    LK_ORBIT,
    LK_ZOOM,
    LK_FOCAL,
    LK_FIELD,
    LK_F_NUMBER,
    LK_FOCUS,
    LK_FOCUS_POINT,
    LK_INNER_BLUR,
    LK_OUTER_BLUR,
    LK_SEPARATION,
    LK_ZERO_PARALLAX,
    LK_IMAGE_SHIFT,
    LK_VALUE_COUNT,
} lk_value;

// A set of them.
#define LK_HAS(value) (UINT32_C(1) << (value))
#define LK_AIMED (LK_HAS(LK_POSITION) | LK_HAS(LK_ROTATION) | LK_HAS(LK_TARGET) | LK_HAS(LK_ROLL))

#define LK_MAX_SCENE_MM 1e7

// Against frames. Zeroed, none is given and they are safe to free.
typedef struct {
    lk_keys keys[LK_VALUE_COUNT];
} lk_values;

// Fails if `object` has more than one of `names`.
LK_MUST_CHECK lk_status lk_scene_one_of(lk_json object, const char *const *names, lk_error *err);

// Three lengths, or `out` as it is if the field is absent.
LK_MUST_CHECK lk_status lk_scene_point(lk_vec3 *out, lk_json field, lk_error *err);

// The file that a field names, from the scene's folder. The caller releases it with free().
LK_MUST_CHECK lk_status lk_scene_path(char **out, lk_json field, lk_error *err);

// Puts the field's file and key before the message of a failure to open what it names, if it is there.
LK_MUST_CHECK lk_status lk_scene_blame(lk_status status, lk_json field, lk_error *err);

// Adds those of the set `allowed` that `object` has. It may have no other keys but `others`.
LK_MUST_CHECK lk_status lk_values_read(lk_values *values, lk_json object, uint32_t allowed,
                                       const char *const *others, lk_error *err);
void lk_values_free(lk_values *values);

static inline bool lk_values_have(const lk_values *values, lk_value which) {
    return values->keys[which].count > 0;
}

// Each gives `otherwise` for a value that is not given.
float lk_values_number(const lk_values *values, lk_value which, double frame, float otherwise);
lk_vec2 lk_values_pair(const lk_values *values, lk_value which, double frame, lk_vec2 otherwise);
lk_vec3 lk_values_vector(const lk_values *values, lk_value which, double frame, lk_vec3 otherwise);

// From the three angles of LK_ROTATION: about Z, then X, then Y.
lk_rotation lk_values_rotation(const lk_values *values, double frame);

// The stage from a camera or a lamp, whose own +Z is forward and +Y down. Unrotated, it faces -Z. Given
// neither a target nor a rotation it faces `target_mm`.
lk_placement lk_values_aim(const lk_values *values, double frame, lk_vec3 target_mm);
