#include "render/scene/values.h"

#include "core/file.h"
#include "core/memory.h"
#include "render/stereo/pair.h"

#include <string.h>

enum { MOST_NAMES = 48 };

#define FAR LK_MAX_SCENE_MM
#define MOST_DEG 1e6

static const struct {
    const char *name;
    lk_keys_form form;
} table[LK_VALUE_COUNT] = {
    [LK_POSITION] = {"position_mm", {3, -FAR, FAR, false}},
    [LK_ROTATION] = {"rotation_deg", {3, -MOST_DEG, MOST_DEG, false}},
    [LK_TARGET] = {"target_mm", {3, -FAR, FAR, false}},
    [LK_ROLL] = {"roll_deg", {1, -MOST_DEG, MOST_DEG, false}},
    [LK_SCALE] = {"scale", {3, 1e-4, 1e4, true}},
    [LK_COLOR] = {"color", {3, 0, 100, true}},
    [LK_SPECULAR] = {"specular", {1, 0, 30, false}},
    [LK_ROUGHNESS] = {"roughness", {1, 0, 1, false}},
    [LK_SCATTER] = {"scatter", {1, 0, 100, false}},
    [LK_INDEX] = {"index", {1, 1, 4, false}},
    [LK_INTENSITY] = {"intensity", {1, 0, 1e9, false}},
    [LK_SIZE] = {"size_mm", {2, 1e-3, FAR, true}},
    [LK_DIAMETER] = {"diameter_mm", {1, 0, FAR, false}},
    [LK_ANGLE] = {"angle_deg", {1, 0, 90, false}},
    [LK_TURN] = {"turn_deg", {1, -MOST_DEG, MOST_DEG, false}},
    [LK_ORBIT] = {"orbit_deg", {2, -MOST_DEG, MOST_DEG, false}},
    [LK_ZOOM] = {"zoom", {1, 0.01, 100, false}},
    [LK_FOCAL] = {"focal_mm", {1, 0.1, 1e5, false}},
    [LK_FIELD] = {"field_deg", {1, 0.01, 179, false}},
    [LK_F_NUMBER] = {"f_number", {1, 0.1, 1e4, false}},
    [LK_FOCUS] = {"focus_mm", {1, 0.01, FAR, false}},
    [LK_FOCUS_POINT] = {"focus_point_mm", {3, -FAR, FAR, false}},
    [LK_INNER_BLUR] = {"inner_blur", {2, 0, 2, false}},
    [LK_OUTER_BLUR] = {"outer_blur", {2, 0, 2, false}},
    [LK_SEPARATION] = {"separation_mm", {1, 0, FAR, false}},
    [LK_ZERO_PARALLAX] = {"zero_parallax_mm", {1, 0.01, FAR, false}},
    [LK_IMAGE_SHIFT] = {"image_shift", {1, 0, 1, false}},
};

lk_status lk_scene_one_of(lk_json object, const char *const *names, lk_error *err) {
    for (const char *found = NULL; *names; names++) {
        if (!lk_json_key(object, *names).value) continue;
        if (found) return lk_json_fail(object, err, "has both \"%s\" and \"%s\"; give one", found, *names);
        found = *names;
    }
    return LK_OK;
}

lk_status lk_scene_point(lk_vec3 *out, lk_json field, lk_error *err) {
    float v[3] = {out->x, out->y, out->z};
    const lk_status status = field.value ? lk_json_floats(v, 3, field, -FAR, FAR, err) : LK_OK;
    *out = (lk_vec3){v[0], v[1], v[2]};
    return status;
}

lk_status lk_scene_blame(lk_status status, lk_json field, lk_error *err) {
    if (status && status != LK_CANCELLED && field.value) lk_json_set_error(field, err, "%s", err->message);
    return status;
}

lk_status lk_scene_path(char **out, lk_json field, lk_error *err) {
    const char *name;
    char path[PATH_MAX];
    lk_status status = lk_json_text(&name, field, err);
    if (!status) status = lk_scene_blame(lk_path_resolve(path, field.file, name, err), field, err);
    return status ? status : lk_text_copy(out, path, err);
}

lk_status lk_values_read(lk_values *values, lk_json object, uint32_t allowed, const char *const *others,
                         lk_error *err) {
    const char *names[MOST_NAMES] = {0};
    int count = 0;
    for (; others && others[count]; count++) names[count] = others[count];
    for (int i = 0; i < LK_VALUE_COUNT; i++)
        if (allowed & LK_HAS(i)) names[count++] = table[i].name;
    lk_status status = lk_json_known_keys(object, names, err);
    for (int i = 0; !status && i < LK_VALUE_COUNT; i++) {
        const lk_json field = lk_json_key(object, table[i].name);
        if (!field.value || !(allowed & LK_HAS(i))) continue;
        if (json_is_object(field.value)) status = lk_json_known_keys(field, LK_NAMES("keys", "between"), err);
        if (!status) status = lk_keys_from_json(&values->keys[i], field, table[i].form, err);
    }
    return status ? status : lk_scene_one_of(object, LK_NAMES("rotation_deg", "target_mm"), err);
}

void lk_values_free(lk_values *values) {
    for (int i = 0; i < LK_VALUE_COUNT; i++) lk_keys_free(&values->keys[i]);
}

lk_vec3 lk_values_vector(const lk_values *values, lk_value which, double frame, lk_vec3 otherwise) {
    float v[3] = {otherwise.x, otherwise.y, otherwise.z};
    lk_keys_at(v, &values->keys[which], frame);
    return (lk_vec3){v[0], v[1], v[2]};
}

lk_vec2 lk_values_pair(const lk_values *values, lk_value which, double frame, lk_vec2 otherwise) {
    const lk_vec3 v = lk_values_vector(values, which, frame, (lk_vec3){otherwise.x, otherwise.y, 0});
    return (lk_vec2){v.x, v.y};
}

float lk_values_number(const lk_values *values, lk_value which, double frame, float otherwise) {
    return lk_values_vector(values, which, frame, (lk_vec3){otherwise, 0, 0}).x;
}

lk_rotation lk_values_rotation(const lk_values *values, double frame) {
    return lk_rotation_from_degrees(lk_values_vector(values, LK_ROTATION, frame, (lk_vec3){0}));
}

lk_placement lk_values_aim(const lk_values *values, double frame, lk_vec3 target_mm) {
    const lk_vec3 position_mm = lk_values_vector(values, LK_POSITION, frame, (lk_vec3){0});
    const lk_rotation aim =
        lk_values_have(values, LK_ROTATION)
            ? lk_rotation_compose(lk_values_rotation(values, frame), lk_looking_back)
            : lk_rotation_level(lk_sub(lk_values_vector(values, LK_TARGET, frame, target_mm), position_mm));
    const float roll_rad = lk_values_number(values, LK_ROLL, frame, 0) * LK_PI / 180;
    return (lk_placement){
        position_mm, lk_rotation_compose(aim, lk_rotation_about((lk_vec3){0, 0, -1}, roll_rad)), {1, 1, 1}};
}
