#include "render/comp/outline.h"

#include <string.h>

static lk_status read_point(lk_outline_point *out, lk_json field, lk_error *err) {
    float v[LK_OUTLINE_POINT_VALUES] = {0};
    int count;
    lk_status status = lk_json_list(&count, field, 2, LK_OUTLINE_POINT_VALUES, err);
    if (!status) status = lk_json_floats(v, count, field, -LK_FAR_PX, LK_FAR_PX, err);
    if (status) return status;
    if (count == 4 || count == 5)
        return lk_json_fail(field, err, "has %d numbers, expected a place and either two handles or none",
                            count);
    *out = (lk_outline_point){{v[0], v[1]}, {count < 6 ? NAN : v[2], v[3]}, {v[4], v[5]}, 1};
    return count % 2 ? lk_json_float(&out->feather, lk_json_item(field, count - 1), 0, 100, err) : LK_OK;
}

// Catmull and Rom's tangent, shared between the two sides by their lengths so that a short side makes no
// loop.
static void smooth_point(lk_outline_point *point, lk_vec2 before, lk_vec2 after) {
    const float behind = hypotf(point->at.x - before.x, point->at.y - before.y),
                ahead = hypotf(after.x - point->at.x, after.y - point->at.y);
    const float scale = 1 / (3 * (behind + ahead) + FLT_MIN), dx = (after.x - before.x) * scale,
                dy = (after.y - before.y) * scale;
    point->in = (lk_vec2){-dx * behind, -dy * behind}, point->out = (lk_vec2){dx * ahead, dy * ahead};
}

static lk_status read_points(float *out, int count, lk_json list, lk_error *err) {
    lk_outline_point points[LK_OUTLINE_MAX_POINTS];
    lk_status status = lk_json_list(&count, list, count, count, err);
    for (int i = 0; !status && i < count; i++) status = read_point(&points[i], lk_json_item(list, i), err);
    if (status) return status;
    for (int i = 0; i < count; i++)
        if (isnan(points[i].in.x))
            smooth_point(&points[i], points[(i + count - 1) % count].at, points[(i + 1) % count].at);
    memcpy(out, points, (size_t)count * sizeof *points);
    return LK_OK;
}

// The keys' times and ways between, read as any others' are, from a copy whose values are all 0.
static lk_status read_timing(lk_keys *out, lk_json field, lk_error *err) {
    int count;
    lk_status status = lk_json_list(&count, lk_json_key(field, "keys"), 1, LK_OUTLINE_MAX_KEYS, err);
    if (status) return status;
    field.value = json_deep_copy(field.value);
    for (int i = 0; i < count; i++)
        (void)json_array_set_new(json_array_get(json_object_get(field.value, "keys"), (size_t)i), 1,
                                 json_real(0));
    status = lk_keys_from_json(out, field, (lk_keys_form){.width = 1}, err);
    lk_json_free(&field);
    return status;
}

static lk_json points_of(lk_json field, int key) {
    return json_is_object(field.value) ? lk_json_item(lk_json_item(lk_json_key(field, "keys"), key), 1)
                                       : field;
}

lk_status lk_outline_read(lk_keys *out, lk_json field, lk_error *err) {
    lk_keys timing = {0};
    int count;
    lk_status status;
    LK_TRY(json_is_object(field.value) ? read_timing(&timing, field, err)
                                       : lk_keys_create(&timing, 1, 1, err));
    LK_TRY(lk_json_list(&count, points_of(field, 0), 2, LK_OUTLINE_MAX_POINTS, err));
    LK_TRY(lk_keys_create(out, timing.count, count * LK_OUTLINE_POINT_VALUES, err));
    for (int i = 0; i < timing.count; i++) {
        out->times[i] = timing.times[i], out->between[i] = timing.between[i];
        LK_TRY(read_points(lk_keys_value(out, i), count, points_of(field, i), err));
    }
done:
    lk_keys_free(&timing);
    return status;
}
