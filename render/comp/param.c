#include "render/comp/param.h"

#include "core/file.h"
#include "core/formats/known_keys.h"
#include "core/formats/timing.h"
#include "core/memory.h"
#include "render/comp/outline.h"
#include "render/output/names.h"

#include <string.h>

static const char *const eye_names[] = {"left", "right"};

static int width_of(const lk_param *param) { return (int)(param->bytes / sizeof(float)); }

static void set_initial(const lk_param_value *value) {
    const lk_param *param = value->param;
    const bool real = param->kind == LK_PARAM_NUMBERS || param->kind == LK_PARAM_FIXED;
    const bool whole = param->kind == LK_PARAM_WHOLE || param->kind == LK_PARAM_CHOICE;
    for (int i = 0; real && i < width_of(param); i++) ((float *)value->field)[i] = param->initial;
    for (int i = 0; whole && i < width_of(param); i++) ((int *)value->field)[i] = (int)param->initial;
    if (param->kind == LK_PARAM_FLAG) *(bool *)value->field = param->initial > 0;
}

static lk_status read_keys(lk_param_value *value, lk_json field, lk_error *err) {
    const lk_param *param = value->param;
    const int width = width_of(param);
    // A single number stands for a colour or a scale, but not for a place.
    const lk_keys_form form = {width, param->least, param->most,
                               width == 3 || (width == 2 && param->initial == 1)};
    value->per_eye = lk_json_key(field, "left").value || lk_json_key(field, "right").value;
    lk_status status = LK_OK;
    for (int eye = 0; !status && eye <= value->per_eye; eye++) {
        const lk_json own = value->per_eye ? lk_json_key(field, eye_names[eye]) : field;
        status = param->kind == LK_PARAM_OUTLINE ? lk_outline_read(&value->keys[eye], own, err)
                                                 : lk_keys_from_json(&value->keys[eye], own, form, err);
    }
    if (status || param->kind != LK_PARAM_OUTLINE) return status;
    lk_outline_points *outline = value->field;
    status = LK_ALLOCATE(outline->points, LK_OUTLINE_MAX_POINTS, err);
    value->owned = outline->points;
    return status;
}

static lk_status read_plain(const lk_param_value *value, lk_json field, lk_error *err) {
    const lk_param *param = value->param;
    int count = width_of(param);
    lk_status status = count > 1 ? lk_json_list(&count, field, count, count, err) : LK_OK;
    for (int i = 0; !status && i < count; i++) {
        const lk_json item = count > 1 ? lk_json_item(field, i) : field;
        status = param->kind == LK_PARAM_WHOLE
                     ? lk_json_int((int *)value->field + i, item, (int)param->least, (int)param->most, err)
                     : lk_json_float((float *)value->field + i, item, param->least, param->most, err);
    }
    return status;
}

static lk_status read_shutter(float out[2], lk_json field, lk_error *err) {
    const lk_status status = lk_json_known_keys(field, LK_NAMES("open", "close"), err);
    return status ? status : lk_timing_read_shutter(&out[0], &out[1], field, err);
}

// The file need not exist, and a name saved on Windows may have backslashes.
static lk_status read_path(char out[PATH_MAX], lk_json field, lk_error *err) {
    const char *name, *slash = strrchr(field.file, '/');
    lk_status status = lk_json_text(&name, field, err);
    if (status) return status;
    const int kept = slash && name[0] != '/' ? (int)(slash + 1 - field.file) : 0;
    if (lk_path_format(out, err, "%.*s%s", kept, field.file, name))
        return lk_json_fail(field, err, "%s", err->message);
    for (char *mark = out + kept; (mark = strchr(mark, '\\'));) *mark = '/';
    return LK_OK;
}

static lk_status read_tracks(lk_param_value *value, const char *name, lk_error *err) {
    lk_status status = LK_OK;
    value->per_eye = lk_name_has_eye(name);
    for (int eye = 0; eye <= value->per_eye; eye++) {
        char spelt[PATH_MAX], path[PATH_MAX];
        if (value->per_eye) LK_TRY(lk_name_spell(spelt, name, 0, eye_names[eye], err));
        LK_TRY(lk_path_resolve(path, "", value->per_eye ? spelt : name, err));
        LK_TRY(lk_track2d_read(&value->tracks[eye], path, err));
    }
done:
    return status;
}

static lk_status read_file(lk_param_value *value, lk_json field, lk_error *err) {
    char path[PATH_MAX];
    lk_status status = read_path(path, field, err);
    if (status) return status;
    if (value->param->kind == LK_PARAM_TRACK)
        return read_tracks(value, path, err) ? lk_json_fail(field, err, "%s", err->message) : LK_OK;
    status = lk_text_copy(value->field, path, err);
    value->owned = *(char **)value->field;
    return status;
}

lk_status lk_param_read(lk_param_value *out, const lk_param *param, void *settings, lk_json node,
                        lk_error *err) {
    *out = (lk_param_value){.param = param, .field = (char *)settings + param->offset};
    const lk_json field = lk_json_key(node, param->name);
    set_initial(out);
    if (!field.value) return param->required ? lk_json_fail(node, err, "needs \"%s\"", param->name) : LK_OK;
    switch (param->kind) {
    case LK_PARAM_NUMBERS:
    case LK_PARAM_OUTLINE:
        return read_keys(out, field, err);
    case LK_PARAM_FIXED:
    case LK_PARAM_WHOLE:
        return read_plain(out, field, err);
    case LK_PARAM_SHUTTER:
        return read_shutter(out->field, field, err);
    case LK_PARAM_CHOICE:
        return lk_json_optional_choice(out->field, node, param->name, param->choices, err);
    case LK_PARAM_FLAG:
        return lk_json_optional_bool(out->field, node, param->name, err);
    case LK_PARAM_TEXT:
        return lk_json_text(out->field, field, err);
    default:
        return read_file(out, field, err);
    }
}

void lk_param_free(lk_param_value *value) {
    for (int eye = 0; eye < 2; eye++) lk_keys_free(&value->keys[eye]), lk_track2d_free(&value->tracks[eye]);
    free(value->owned);
    *value = (lk_param_value){0};
}

void lk_param_set_time(const lk_param_value *value, double time, int eye) {
    const int own = value->per_eye ? eye : 0;
    const lk_keys *keys = &value->keys[own];
    if (value->tracks[own].points.count) *(const lk_track2d **)value->field = &value->tracks[own];
    if (value->param->kind != LK_PARAM_OUTLINE) {
        lk_keys_at(value->field, keys, time);
        return;
    }
    ((lk_outline_points *)value->field)->count = keys->width / LK_OUTLINE_POINT_VALUES;
    lk_keys_at(value->owned, keys, time);
}

bool lk_param_varies(const lk_param_value *value) {
    return value->keys[0].count > 1 || value->keys[1].count > 1 || value->tracks[0].points.count;
}

lk_status lk_param_check_frame(const lk_param_value *value, int frame, lk_error *err) {
    lk_status status = LK_OK;
    for (const lk_track2d *track = value->tracks; !status && track < value->tracks + 2 && track->points.count;
         track++) {
        const double first = track->points.times[0], last = track->points.times[track->points.count - 1];
        if (frame < first || frame > last)
            return lk_fail(err, LK_BAD_INPUT, "frame %d is missing from the track, which has %g to %g", frame,
                           first, last);
        lk_homography motion;
        status = lk_step_motion(&motion, &(lk_step){.time = frame}, track, err);
    }
    return status;
}
