// core/formats/json_text.h: a path or a message as a JSON value, and back.
#pragma once
#include <jansson.h>

// JSON holds only UTF-8, and a path may be in any encoding: the bytes of another become '?'. NULL gives null.
json_t *lk_json_from_text(const char *text);

// The text under `key`, or NULL where there is none; lk_json_text_of gives "" there.
static inline const char *lk_json_text_or_null(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}
