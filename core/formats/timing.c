#include "core/formats/timing.h"

#include "core/formats/known_keys.h"

lk_status lk_timing_read_frames(int *first, int *last, float *per_s, lk_json field, lk_error *err) {
    if (!field.value) return LK_OK;
    lk_status status;
    LK_TRY(lk_json_known_keys(field, LK_NAMES("first", "last", "per_s"), err));
    LK_TRY(lk_json_optional_int(first, field, "first", 0, LK_MAX_FRAME, err));
    LK_TRY(lk_json_optional_int(last, field, "last", *first > 0 ? *first : 0, LK_MAX_FRAME, err));
    status = lk_json_optional_float(per_s, field, "per_s", LK_LEAST_FRAMES_PER_S, LK_MOST_FRAMES_PER_S, err);
done:
    return status;
}

lk_status lk_timing_read_shutter(float *open, float *close, lk_json field, lk_error *err) {
    const double most = LK_MAX_SHUTTER_FRAMES;
    lk_status status;
    *open = 0;
    LK_TRY(lk_json_optional_float(open, field, "open", -most, most, err));
    *close = *open + 0.5f;
    LK_TRY(lk_json_optional_float(close, field, "close", -most, most, err));
    if (*close < *open)
        status = lk_json_fail(field, err, "closes at %g, before it opens at %g", *close, *open);
done:
    return status;
}

json_t *lk_timing_frames_to_json(int first, int last, double per_s) {
    return json_pack("{si si sf}", "first", first, "last", last, "per_s", per_s);
}
