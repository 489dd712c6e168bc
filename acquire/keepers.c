#include "acquire/keepers.h"

#include "core/entries.h"
#include "core/file.h"
#include "core/formats/take.h"

#include <string.h>
#include <sys/stat.h>

enum { VERSION = 1 };

// A record that cannot be read is as good as none: the take is still a take.
static json_t *read_record(const char *take, const char *name, const char *format) {
    char path[PATH_MAX];
    lk_json root = {0};
    lk_error ignored;
    return lk_path_join(path, take, name, &ignored) || lk_json_load(&root, path, format, VERSION, &ignored)
               ? NULL
               : root.value;
}

static json_t *describe_take(const char *takes, const char *name) {
    char path[PATH_MAX], manifest[PATH_MAX];
    lk_error ignored;
    struct stat facts;
    if (lk_path_join(path, takes, name, &ignored) ||
        lk_path_manifest(manifest, path, LK_TAKE_MANIFEST, &ignored) || !strcmp(manifest, path) ||
        stat(manifest, &facts))
        return NULL;
    json_t *record = read_record(path, LK_CAPTURE_RECORD, LK_CAPTURE_FORMAT),
           *time = json_object_get(record, "time");
    json_t *take = json_pack("{ss ss sf so? sb sb sO*}", "name", name, "shot",
                             *lk_json_text_of(record, "shot") ? lk_json_text_of(record, "shot") : name,
                             "time", time ? json_number_value(time) : (double)facts.st_mtime, "verdict",
                             read_record(path, LK_VERDICT_RECORD, LK_VERDICT_FORMAT), "keeper", false,
                             "chosen", false, "subject", json_object_get(record, "subject"));
    json_decref(record);
    return take;
}

static void insert_by_time(json_t *takes, json_t *take) {
    size_t at = json_array_size(takes);
    const double time = json_number_value(json_object_get(take, "time"));
    while (at && json_number_value(json_object_get(json_array_get(takes, at - 1), "time")) > time) at--;
    (void)json_array_insert_new(takes, at, take);
}

static bool is_chosen(const json_t *take, const json_t *state) {
    const json_t *keepers = json_object_get(state, "keepers");
    for (size_t i = 0; i < json_array_size(keepers); i++)
        if (json_equal(json_array_get(keepers, i), json_object_get(take, "name"))) return true;
    return false;
}

static void mark_keepers(json_t *takes, const json_t *state) {
    for (size_t i = 0; i < json_array_size(takes); i++) {
        json_t *take = json_array_get(takes, i), *keeper = NULL;
        for (size_t k = 0; k < json_array_size(takes); k++) {
            json_t *other = json_array_get(takes, k);
            if (strcasecmp(lk_json_text_of(other, "shot"), lk_json_text_of(take, "shot")) != 0) continue;
            const bool faulty = json_is_false(json_object_get(json_object_get(other, "verdict"), "keep"));
            if (is_chosen(other, state) || (!faulty && !is_chosen(keeper, state))) keeper = other;
        }
        (void)json_object_set_new(take, "keeper", json_boolean(keeper == take));
        (void)json_object_set_new(take, "chosen", json_boolean(is_chosen(take, state)));
    }
}

lk_status lk_session_list(json_t **out, const char *path, lk_error *err) {
    char takes[PATH_MAX];
    json_t *state = *out = NULL;
    lk_status status = lk_path_join(takes, path, "takes", err);
    if (!status) status = lk_session_peek(&state, path, err);
    if (status) return status;
    struct dirent **entries = NULL;
    const int count = scandir(takes, &entries, lk_entry_is_visible, versionsort);
    *out = json_array();
    for (int i = 0; i < count; i++) {
        json_t *take = describe_take(takes, entries[i]->d_name);
        if (take) insert_by_time(*out, take);
    }
    lk_entries_free(entries, count);
    mark_keepers(*out, state);
    json_decref(state);
    return *out ? LK_OK : lk_fail(err, LK_NO_MEMORY, "%s: out of memory", path);
}

lk_status lk_session_set_verdict(const char *folder, json_t *verdict, lk_error *err) {
    char path[PATH_MAX];
    json_t *record = json_pack("{ss si}", "format", LK_VERDICT_FORMAT, "version", VERSION);
    (void)json_object_update_new(record, verdict);
    const lk_status status = lk_path_join(path, folder, LK_VERDICT_RECORD, err);
    if (status) json_decref(record);
    return status ? status : lk_json_replace(path, record, err);
}

lk_status lk_session_keep(const lk_session *session, const char *name, lk_error *err) {
    json_t *takes, *kept = NULL;
    const lk_status status = lk_session_list(&takes, session->path, err);
    if (status) return status;
    for (size_t i = 0; i < json_array_size(takes); i++)
        if (!strcasecmp(lk_json_text_of(json_array_get(takes, i), "name"), name))
            kept = json_array_get(takes, i);
    json_t *keepers = json_array();
    for (size_t i = 0; kept && i < json_array_size(takes); i++) {
        json_t *take = json_array_get(takes, i);
        if (take == kept || (is_chosen(take, session->state) &&
                             strcasecmp(lk_json_text_of(take, "shot"), lk_json_text_of(kept, "shot")) != 0))
            (void)json_array_append(keepers, json_object_get(take, "name"));
    }
    json_decref(takes);
    if (kept) (void)json_object_set(session->state, "keepers", keepers);
    json_decref(keepers);
    return kept ? lk_session_save(session, err)
                : lk_fail(err, LK_BAD_INPUT, "%s: has no take named \"%s\"", session->path, name);
}
