#include "core/formats/known_keys.h"

#include <string.h>

void lk_names_add(char list[LK_NAMES_BYTES], const char *name) {
    const size_t used = strlen(list);
    (void)snprintf(list + used, LK_NAMES_BYTES - used, "%s%s", used ? ", " : "", name);
}

static bool is_among(const char *key, const char *const *names) {
    for (; *names; names++)
        if (!strcmp(key, *names)) return true;
    return false;
}

lk_status lk_json_known_keys(lk_json object, const char *const *names, lk_error *err) {
    const lk_status status = lk_json_object(object, names, err);
    if (status) return status;
    for (void *at = json_object_iter(object.value); at; at = json_object_iter_next(object.value, at)) {
        const char *key = json_object_iter_key(at);
        if (is_among(key, names) || !strcmp(key, "description")) continue;
        char known[LK_NAMES_BYTES] = "";
        for (int i = 0; names[i]; i++) lk_names_add(known, names[i]);
        return lk_json_fail(object, err, "unknown key \"%.200s\"; the keys here are %s", key, known);
    }
    return LK_OK;
}
