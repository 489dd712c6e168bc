#include "core/json.h"

#include "core/file.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

void lk_json_set_error(lk_json field, lk_error *err, const char *format, ...) {
    lk_error cause;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    lk_error_set(err, "%s: %s%s%s", field.file, field.place, field.place[0] ? ": " : "", cause.message);
}

static void describe(char *out, size_t size, const json_t *value) {
    if (json_is_number(value))
        (void)snprintf(out, size, "%.10g", json_number_value(value));
    else if (json_is_string(value))
        (void)snprintf(out, size, "\"%.200s\"", json_string_value(value));
    else if (json_is_array(value))
        (void)snprintf(out, size, "a list of %zu", json_array_size(value));
    else if (json_is_boolean(value))
        (void)snprintf(out, size, json_is_true(value) ? "true" : "false");
    else
        (void)snprintf(out, size, value ? "an object" : "missing");
}

__attribute__((format(printf, 3, 4))) static void set_expected(lk_json field, lk_error *err,
                                                               const char *format, ...) {
    char found[256], wanted[1024];
    describe(found, sizeof found, field.value);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(wanted, sizeof wanted, format, arguments);
    va_end(arguments);
    lk_json_set_error(field, err, "is %s, expected %s", found, wanted);
}

#define fail_expecting(field, err, ...) (set_expected(field, err, __VA_ARGS__), LK_BAD_INPUT)

static lk_status parse(json_t **out, FILE *file, size_t size, const char *path, lk_error *err) {
    if (!size) return lk_fail(err, LK_BAD_INPUT, "%s: the file is empty", path);
    if (size > LK_JSON_MAX_BYTES)
        return lk_fail(err, LK_BAD_INPUT, "%s: larger than the %d MiB allowed for a JSON file", path,
                       LK_JSON_MAX_BYTES >> 20);
    unsigned char start[3] = {0};
    size_t got = fread(start, 1, sizeof start, file);
    if (got >= 2 && (start[0] >= 0xfe || !start[0] || !start[1]))
        return lk_fail(err, LK_BAD_INPUT, "%s: not UTF-8 text; if it is JSON, save it as UTF-8", path);
    if (memcmp(start, "\xef\xbb\xbf", sizeof start) != 0) rewind(file); // else past the byte order mark
    json_error_t cause;
    *out = json_loadf(file, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &cause);
    if (*out) return LK_OK;
    if (!cause.text[0]) return lk_fail(err, LK_NO_MEMORY, "%s: out of memory", path); // as jansson leaves it
    return lk_fail(err, LK_BAD_INPUT, "%s: line %d, column %d: not valid JSON: %s%s", path, cause.line,
                   cause.column, cause.text,
                   json_error_code(&cause) == json_error_invalid_utf8 ? "; save it as UTF-8" : "");
}

lk_status lk_json_load(lk_json *root, const char *path, const char *format, int version, lk_error *err) {
    *root = (lk_json){.file = path};
    FILE *file;
    size_t size;
    lk_status status = lk_file_open(&file, &size, path, err);
    if (status) return status;
    status = parse(&root->value, file, size, path, err);
    (void)fclose(file);
    if (status) return status;
    int found;
    LK_TRY(lk_json_object(*root, NULL, err));
    LK_TRY(lk_json_choice(&found, lk_json_key(*root, "format"), &format, 1, err));
    LK_TRY(lk_json_int(&found, lk_json_key(*root, "version"), 1, INT_MAX, err));
    if (found > version)
        status = lk_json_fail(*root, err, "%s version %d needs a newer likeness; this one reads version %d",
                              format, found, version);
done:
    if (status) lk_json_free(root);
    return status;
}

void lk_json_free(lk_json *root) {
    json_decref(root->value);
    root->value = NULL;
}

static lk_json descend(lk_json parent, json_t *value) {
    parent.value = json_is_null(value) ? NULL : value;
    return parent;
}

lk_json lk_json_key(lk_json object, const char *key) {
    lk_json field = descend(object, json_object_get(object.value, key));
    size_t used = strlen(field.place);
    (void)snprintf(field.place + used, sizeof field.place - used, "%s%s", used ? "." : "", key);
    return field;
}

lk_json lk_json_item(lk_json list, int index) {
    lk_json field = descend(list, json_array_get(list.value, (size_t)index));
    size_t used = strlen(field.place);
    (void)snprintf(field.place + used, sizeof field.place - used, "[%d]", index);
    return field;
}

// The same but for letter case and, in a key long enough to tell, one letter changed, added or lost.
static bool resembles(const char *found, const char *key) {
    if (strlen(key) < 5) return !strcasecmp(found, key);
    while (*key && tolower((unsigned char)*found) == tolower((unsigned char)*key)) found++, key++;
    const char *found_rest = found + (*found != 0), *key_rest = key + (*key != 0);
    return !strcasecmp(found_rest, key_rest) || !strcasecmp(found_rest, key) || !strcasecmp(found, key_rest);
}

lk_status lk_json_object(lk_json field, const char *const *optional, lk_error *err) {
    if (!json_is_object(field.value)) return fail_expecting(field, err, "an object");
    for (; optional && *optional; optional++) {
        if (json_object_get(field.value, *optional)) continue;
        for (void *at = json_object_iter(field.value); at; at = json_object_iter_next(field.value, at))
            if (resembles(json_object_iter_key(at), *optional))
                return lk_json_fail(field, err, "unknown key \"%s\"; it is spelt \"%s\"",
                                    json_object_iter_key(at), *optional);
    }
    return LK_OK;
}

lk_status lk_json_list(int *count, lk_json field, int least, int most, lk_error *err) {
    size_t size = json_array_size(field.value);
    if (!json_is_array(field.value) || size < (size_t)least || size > (size_t)most)
        return least == most ? fail_expecting(field, err, "a list of %d", least)
                             : fail_expecting(field, err, "a list of %d to %d", least, most);
    *count = (int)size;
    return LK_OK;
}

static bool is_within(const json_t *value, double least, double most) {
    return json_is_number(value) && json_number_value(value) >= least && json_number_value(value) <= most;
}

lk_status lk_json_int(int *out, lk_json field, int least, int most, lk_error *err) {
    double value = json_number_value(field.value);
    if (!is_within(field.value, least, most) || value != floor(value))
        return fail_expecting(field, err, "a whole number from %d to %d", least, most);
    *out = (int)value;
    return LK_OK;
}

lk_status lk_json_double(double *out, lk_json field, double least, double most, lk_error *err) {
    if (!is_within(field.value, least, most))
        return fail_expecting(field, err, "a number from %g to %g", least, most);
    *out = json_number_value(field.value);
    return LK_OK;
}

lk_status lk_json_float(float *out, lk_json field, double least, double most, lk_error *err) {
    double value;
    lk_status status = lk_json_double(&value, field, least, most, err);
    if (!status) *out = (float)value;
    return status;
}

lk_status lk_json_doubles(double *out, int count, lk_json field, double least, double most, lk_error *err) {
    lk_status status = lk_json_list(&count, field, count, count, err);
    for (int i = 0; !status && i < count; i++)
        status = lk_json_double(&out[i], lk_json_item(field, i), least, most, err);
    return status;
}

lk_status lk_json_floats(float *out, int count, lk_json field, double least, double most, lk_error *err) {
    lk_status status = lk_json_list(&count, field, count, count, err);
    for (int i = 0; !status && i < count; i++)
        status = lk_json_float(&out[i], lk_json_item(field, i), least, most, err);
    return status;
}

lk_status lk_json_text(const char **out, lk_json field, lk_error *err) {
    if (!json_string_length(field.value)) return fail_expecting(field, err, "some text");
    *out = json_string_value(field.value);
    return LK_OK;
}

lk_status lk_json_choice(int *out, lk_json field, const char *const *names, int count, lk_error *err) {
    for (*out = 0; *out < count; ++*out)
        if (json_is_string(field.value) && !strcasecmp(json_string_value(field.value), names[*out]))
            return LK_OK;
    char choices[1024] = "";
    for (int i = 0; i < count; i++) {
        const char *before = i == count - 1 ? " or " : ", ";
        size_t used = strlen(choices);
        (void)snprintf(choices + used, sizeof choices - used, "%s\"%s\"", i ? before : "", names[i]);
    }
    return fail_expecting(field, err, "%s", choices);
}

lk_status lk_json_optional_bool(bool *out, lk_json object, const char *key, lk_error *err) {
    const lk_json field = lk_json_key(object, key);
    if (!field.value) return LK_OK;
    if (!json_is_boolean(field.value)) return fail_expecting(field, err, "true or false");
    *out = json_is_true(field.value);
    return LK_OK;
}

lk_status lk_json_optional_int(int *out, lk_json object, const char *key, int least, int most,
                               lk_error *err) {
    const lk_json field = lk_json_key(object, key);
    return field.value ? lk_json_int(out, field, least, most, err) : LK_OK;
}

lk_status lk_json_optional_float(float *out, lk_json object, const char *key, double least, double most,
                                 lk_error *err) {
    const lk_json field = lk_json_key(object, key);
    return field.value ? lk_json_float(out, field, least, most, err) : LK_OK;
}

lk_status lk_json_optional_choice(int *out, lk_json object, const char *key, const char *const *names,
                                  lk_error *err) {
    const lk_json field = lk_json_key(object, key);
    int count = 0;
    while (names[count]) count++;
    return field.value ? lk_json_choice(out, field, names, count, err) : LK_OK;
}

const char *lk_json_text_of(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double lk_json_number_of(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

json_t *lk_json_from_float(float value) {
    char text[32];
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if ((float)strtod(text, NULL) == value) break;
    }
    return json_real(strtod(text, NULL));
}

json_t *lk_json_from_floats(const float *values, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++) list = lk_json_append(list, lk_json_from_float(values[i]));
    return list;
}

json_t *lk_json_from_doubles(const double *values, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++) list = lk_json_append(list, json_real(values[i]));
    return list;
}

json_t *lk_json_append(json_t *list, json_t *item) {
    if (!json_array_append_new(list, item)) return list;
    json_decref(list);
    return NULL;
}

json_t *lk_json_set(json_t *object, const char *key, json_t *value) {
    if (!json_object_set_new(object, key, value)) return object;
    json_decref(object);
    return NULL;
}

lk_status lk_json_save(const char *path, json_t *root, lk_error *err) {
    // All 17 digits would spell 0.1 as 0.10000000000000001.
    char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(DBL_DIG));
    json_decref(root);
    if (!text)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: cannot hold a number that is not finite, or text that is not UTF-8", path);
    FILE *file;
    lk_status status;
    LK_TRY(lk_file_create(&file, path, err));
    (void)fprintf(file, "%s\n", text);
    status = lk_file_finish(file, path, err);
done:
    free(text);
    return status;
}

lk_status lk_json_replace(const char *path, json_t *root, lk_error *err) {
    char partial[PATH_MAX];
    const lk_status status = lk_file_partial(partial, path, err);
    if (!status) return lk_file_put_in_place(partial, path, lk_json_save(partial, root, err), err);
    json_decref(root);
    return status;
}
