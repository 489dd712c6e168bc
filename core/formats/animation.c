#include "core/formats/animation.h"

#include "core/arkit.h"
#include "core/file.h"
#include "core/formats/csv.h"
#include "core/memory.h"
#include "core/words.h"

#include <string.h>

enum { MOST_BYTES = 512 << 20, MOST_VALUES = 1 << 28 };

// What a column is, where it is no channel.
enum { SECONDS = -1, FRAME = -2, TIMECODE = -3, UNUSED = -4 };

#define MOST_WEIGHT 10.0 // past it, the file is likely in percent
#define MOST_OTHER 1e6
#define LEAST_GAP_S 1e-6
#define DAY_S 86400.0
#define FORMULA_STARTS "=+-@" // a spreadsheet runs such a cell, unless an apostrophe comes first

lk_status lk_animation_create(lk_animation *out, const lk_actor *actor, int key_count, lk_error *err) {
    out->shape_count = actor->shape_count;
    return lk_keys_create(&out->keys, key_count, LK_CHANNEL_WEIGHTS + actor->shape_count, err);
}

void lk_animation_free(lk_animation *animation) {
    lk_keys_free(&animation->keys);
    *animation = (lk_animation){0};
}

void lk_animation_set(const lk_animation *animation, int key, double time_s, const lk_actor_pose *pose) {
    float *values = lk_keys_value(&animation->keys, key);
    const lk_vec3 angles_deg = lk_rotation_degrees(pose->placement.rotation);
    animation->keys.times[key] = time_s;
    memcpy(values + LK_CHANNEL_POSITION, &pose->placement.translation_mm, sizeof(lk_vec3));
    memcpy(values + LK_CHANNEL_ANGLES, &angles_deg, sizeof angles_deg);
    memcpy(values + LK_CHANNEL_JOINTS, pose->turns_deg, sizeof pose->turns_deg);
    memcpy(values + LK_CHANNEL_WEIGHTS, pose->weights, (size_t)animation->shape_count * sizeof(float));
    // The short way round from the last key.
    for (int i = LK_CHANNEL_ANGLES; key && i < LK_CHANNEL_JOINTS; i++)
        values[i] += 360 * roundf((lk_keys_value(&animation->keys, key - 1)[i] - values[i]) / 360);
}

void lk_animation_at(lk_actor_pose *out, const lk_animation *animation, double time_s) {
    float values[LK_MAX_CHANNELS] = {0};
    lk_keys_at(values, &animation->keys, time_s);
    *out = lk_actor_at_rest;
    memcpy(&out->placement.translation_mm, values + LK_CHANNEL_POSITION, sizeof(lk_vec3));
    out->placement.rotation = lk_rotation_from_degrees(
        (lk_vec3){values[LK_CHANNEL_ANGLES], values[LK_CHANNEL_ANGLES + 1], values[LK_CHANNEL_ANGLES + 2]});
    memcpy(out->turns_deg, values + LK_CHANNEL_JOINTS, sizeof out->turns_deg);
    memcpy(out->weights, values + LK_CHANNEL_WEIGHTS, (size_t)animation->shape_count * sizeof(float));
}

void lk_animation_channel_name(char out[LK_ACTOR_NAME_BYTES], const lk_actor *actor, int channel) {
    if (channel >= LK_CHANNEL_WEIGHTS)
        (void)snprintf(out, LK_ACTOR_NAME_BYTES, "%s", actor->shapes[channel - LK_CHANNEL_WEIGHTS].name);
    else
        (void)snprintf(out, LK_ACTOR_NAME_BYTES, "%s.%c_%s",
                       channel < LK_CHANNEL_JOINTS ? "pose"
                                                   : lk_joint_names[(channel - LK_CHANNEL_JOINTS) / 3],
                       "xyz"[channel % 3], channel < LK_CHANNEL_ANGLES ? "mm" : "deg");
}

lk_status lk_animation_channel(int *out, const lk_actor *actor, const char *name, lk_error *err) {
    char known[LK_ACTOR_NAME_BYTES];
    const int shape = lk_actor_find_shape(actor, name);
    if (shape >= 0) name = actor->shapes[shape].name;
    for (*out = 0; *out < LK_CHANNEL_WEIGHTS + actor->shape_count; ++*out) {
        lk_animation_channel_name(known, actor, *out);
        if (strcasecmp(known, name) != 0) continue;
        if (*out < LK_CHANNEL_WEIGHTS || actor->shapes[*out - LK_CHANNEL_WEIGHTS].drive == LK_DRIVE_CONTROL)
            return LK_OK;
        return lk_fail(err, LK_BAD_INPUT, "%s follows other shapes, and cannot be set", known);
    }
    return lk_fail(err, LK_BAD_INPUT, "the actor has no control \"%s\"; 'likeness info %s' lists them", name,
                   actor->folder);
}

void lk_animation_add(lk_actor_pose *pose, int channel, float value) {
    float part[3] = {0};
    part[channel % 3] = value;
    const lk_vec3 step = {part[0], part[1], part[2]};
    lk_placement *placement = &pose->placement;
    if (channel >= LK_CHANNEL_WEIGHTS)
        pose->weights[channel - LK_CHANNEL_WEIGHTS] += value;
    else if (channel >= LK_CHANNEL_JOINTS)
        pose->turns_deg[(channel - LK_CHANNEL_JOINTS) / 3] =
            lk_add(pose->turns_deg[(channel - LK_CHANNEL_JOINTS) / 3], step);
    else if (channel >= LK_CHANNEL_ANGLES)
        placement->rotation =
            lk_rotation_from_degrees(lk_add(lk_rotation_degrees(placement->rotation), step));
    else
        placement->translation_mm = lk_add(placement->translation_mm, step);
}

typedef struct {
    int channel;
    float scale;
} column;

static lk_status read_heading(column *out, const lk_actor *actor, const char *name, lk_error *err) {
    // Live Link Face's head turns, in radians. Its eyes' turns only repeat its eyeLook weights.
    static const char *const head_turns[] = {"HeadPitch", "HeadYaw", "HeadRoll"};
    *out = (column){UNUSED, 1};
    if (name[0] == '\'' && strspn(name + 1, FORMULA_STARTS) && lk_actor_find_shape(actor, name) < 0) name++;
    for (int axis = 0; axis < 3; axis++)
        if (!strcasecmp(name, head_turns[axis]))
            *out = (column){LK_CHANNEL_JOINTS + 3 * LK_JOINT_HEAD + axis, (axis == 2 ? 180 : -180) / LK_PI};
    if (lk_is_among(name, LK_NAMES("time_s", "time", "seconds"))) out->channel = SECONDS;
    if (!strcasecmp(name, "frame")) out->channel = FRAME;
    if (!strcasecmp(name, "timecode")) out->channel = TIMECODE;
    if (out->channel != UNUSED || !lk_animation_channel(&out->channel, actor, name, err)) return LK_OK;
    out->channel = UNUSED;
    return lk_is_among(name, lk_arkit_names) ||
                   lk_is_among(name, LK_NAMES("", "BlendShapeCount", "_neutral", "LeftEyeYaw", "LeftEyePitch",
                                              "LeftEyeRoll", "RightEyeYaw", "RightEyePitch", "RightEyeRoll"))
               ? LK_OK
               : LK_BAD_INPUT;
}

typedef struct {
    const char *path;
    lk_csv table;
    const char **names, **fields;
    column *columns;
    int clock; // the column of the time, or -1
    double frames_per_s;
} sheet;

static lk_status read_header(sheet *s, const lk_actor *actor, lk_error *err) {
    bool taken[LK_MAX_CHANNELS] = {0}, any = false;
    (void)lk_csv_row(s->names, &s->table, 0);
    for (int c = 0; c < s->table.column_count; c++) {
        lk_error cause;
        if (read_heading(&s->columns[c], actor, s->names[c], &cause))
            return lk_fail(err, LK_BAD_INPUT, "%s: column %d: %s", s->path, c + 1, cause.message);
        const int channel = s->columns[c].channel;
        if (channel < 0 && channel != UNUSED && (s->clock < 0 || channel == SECONDS)) s->clock = c;
        if (channel < 0) continue;
        if (taken[channel]) return lk_fail(err, LK_BAD_INPUT, "%s: two columns set %s", s->path, s->names[c]);
        taken[channel] = any = true;
    }
    return any ? LK_OK
               : lk_fail(err, LK_BAD_INPUT, "%s: no column names one of the actor's controls", s->path);
}

// HH:MM:SS:FF, where the frame may have a fraction.
static bool read_timecode(double *seconds, double *frame, const lk_csv *table, const char *text) {
    *seconds = 0;
    for (int i = 0; i < 3; i++) {
        char *end;
        const long part = strtol(text, &end, 10);
        if (end == text || part < 0 || part > 99 || (*end != ':' && *end != ';')) return false;
        *seconds = 60 * *seconds + (double)part, text = end + 1;
    }
    return lk_csv_number(frame, table, text) && *frame >= 0 && *frame < 1000;
}

// A timecode does not state its rate, but a whole second of it shows it. Live Link Face's own is 60.
static double find_timecode_rate(const sheet *s) {
    static const double rates[] = {24, 25, 30, 48, 50, 60, 100, 120, 240};
    double first_s = -1, seconds, frame, most = 0;
    bool rolled_over = false;
    for (int row = 1; row < s->table.row_count; row++) {
        (void)lk_csv_row(s->fields, &s->table, row);
        if (!read_timecode(&seconds, &frame, &s->table, s->fields[s->clock])) continue;
        if (first_s < 0) first_s = seconds;
        rolled_over |= seconds != first_s, most = fmax(most, frame);
    }
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++)
        if (most < rates[i] && (rolled_over || rates[i] >= 60)) return rates[i];
    return 1000;
}

static bool read_time(double *out, const sheet *s, int row) {
    const int kind = s->clock < 0 ? UNUSED : s->columns[s->clock].channel;
    double frame = row;
    *out = 0;
    const bool read =
        kind == UNUSED ||
        (kind == TIMECODE ? read_timecode(out, &frame, &s->table, s->fields[s->clock])
                          : lk_csv_number(kind == FRAME ? &frame : out, &s->table, s->fields[s->clock]));
    if (kind != SECONDS) *out += frame / s->frames_per_s;
    return read && fabs(*out) < 1e12;
}

static lk_status read_values(float *out, const sheet *s, int row, lk_error *err) {
    for (int c = 0; c < s->table.column_count; c++) {
        const column *to = &s->columns[c];
        const double most = to->channel >= LK_CHANNEL_WEIGHTS ? MOST_WEIGHT : MOST_OTHER;
        double value;
        if (to->channel < 0) continue;
        if (!lk_csv_number(&value, &s->table, s->fields[c]) || fabs(value) > most)
            return lk_fail(err, LK_BAD_INPUT, "%s: row %d: %s is \"%.40s\", expected a number from %g to %g",
                           s->path, row + 1, s->names[c], s->fields[c], -most, most);
        out[to->channel] = (float)value * to->scale;
    }
    return LK_OK;
}

static lk_status read_rows(lk_keys *keys, sheet *s, lk_error *err) {
    const bool timecode = s->clock >= 0 && s->columns[s->clock].channel == TIMECODE;
    if (timecode) s->frames_per_s = find_timecode_rate(s);
    double start_s = 0, time_s;
    keys->count = 0;
    for (int row = 1; row < s->table.row_count; row++) {
        if (!lk_csv_row(s->fields, &s->table, row))
            return lk_fail(err, LK_BAD_INPUT, "%s: row %d has more fields than the header", s->path, row + 1);
        if (!read_time(&time_s, s, row))
            return lk_fail(err, LK_BAD_INPUT, "%s: row %d: \"%.40s\" is not a time", s->path, row + 1,
                           s->fields[s->clock]);
        if (row == 1) start_s = time_s;
        time_s += (timecode && time_s < start_s - DAY_S / 2 ? DAY_S : 0) - start_s; // past midnight
        const bool rises = !keys->count || time_s >= keys->times[keys->count - 1] + LEAST_GAP_S;
        if (!rises && (!timecode || time_s < keys->times[keys->count - 1] - 1))
            return lk_fail(err, LK_BAD_INPUT, "%s: row %d: its time is not after the last row's", s->path,
                           row + 1);
        if (!rises) continue; // a phone can stamp two rows alike
        keys->times[keys->count] = time_s;
        const lk_status status = read_values(lk_keys_value(keys, keys->count++), s, row, err);
        if (status) return status;
    }
    return LK_OK;
}

lk_status lk_animation_read(lk_animation *out, const char *path, const lk_actor *actor, double frames_per_s,
                            lk_error *err) {
    *out = (lk_animation){0};
    sheet s = {.path = path, .clock = -1, .frames_per_s = frames_per_s};
    lk_status status;
    LK_TRY(lk_csv_read(&s.table, path, MOST_BYTES, err));
    LK_TRY(LK_ALLOCATE(s.names, s.table.column_count, err));
    LK_TRY(LK_ALLOCATE(s.fields, s.table.column_count, err));
    LK_TRY(LK_ALLOCATE(s.columns, s.table.column_count, err));
    LK_TRY(read_header(&s, actor, err));
    const int rows = s.table.row_count - 1;
    const int most_rows = lk_min_int(
        LK_MAX_KEYS, MOST_VALUES / lk_max_int(LK_CHANNEL_WEIGHTS + actor->shape_count, s.table.column_count));
    if (rows < 1 || rows > most_rows)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: has %d rows under its header, expected 1 to %d", path, rows,
                       most_rows));
    LK_TRY(lk_animation_create(out, actor, rows, err));
    status = read_rows(&out->keys, &s, err);
done:
    lk_csv_free(&s.table);
    free((void *)s.names);
    free((void *)s.fields);
    free(s.columns);
    if (status) lk_animation_free(out);
    return status;
}

lk_status lk_animation_write(const char *path, const lk_animation *animation, const lk_actor *actor,
                             lk_error *err) {
    const lk_keys *keys = &animation->keys;
    bool used[LK_MAX_CHANNELS] = {true, true, true, true, true, true};
    for (int key = 0; key < keys->count; key++)
        for (int i = LK_CHANNEL_JOINTS; i < keys->width; i++)
            used[i] |=
                lk_keys_value(keys, key)[i] != 0 &&
                (i < LK_CHANNEL_WEIGHTS || actor->shapes[i - LK_CHANNEL_WEIGHTS].drive == LK_DRIVE_CONTROL);
    FILE *file;
    const lk_status status = lk_file_create(&file, path, err);
    if (status) return status;
    (void)fputs(LK_ANIMATION_START, file);
    for (int i = 3; i < keys->width; i++) {
        char name[LK_ACTOR_NAME_BYTES];
        lk_animation_channel_name(name, actor, i);
        if (used[i])
            (void)fprintf(file, strchr(name, ',') ? ",\"%s%s\"" : ",%s%s",
                          strspn(name, FORMULA_STARTS) ? "'" : "", name); // no name holds a quote
    }
    for (int key = 0; key < keys->count; key++) {
        (void)fprintf(file, "\n%.6f", keys->times[key]);
        for (int i = 0; i < keys->width; i++)
            if (used[i]) (void)fprintf(file, ",%.4f", lk_keys_value(keys, key)[i]);
    }
    (void)fputc('\n', file);
    return lk_file_finish(file, path, err);
}
