#include "acquire/session.h"

#include "core/entries.h"
#include "core/file.h"
#include "core/formats/take.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define STATE "session.json"
#define GATHERING "incoming"

enum { VERSION = 1 };

lk_status lk_session_peek(json_t **out, const char *session, lk_error *err) {
    char path[PATH_MAX];
    lk_json root = {0};
    lk_status status = lk_path_join(path, session, STATE, err);
    if (!status && !access(path, F_OK)) status = lk_json_load(&root, path, LK_SESSION_FORMAT, VERSION, err);
    *out = root.value || status ? root.value
                                : json_pack("{ss si}", "format", LK_SESSION_FORMAT, "version", VERSION);
    return status;
}

static void rescue(const lk_session *session) {
    char parent[PATH_MAX], folder[PATH_MAX];
    struct dirent **entries = NULL;
    lk_error note;
    const int count = lk_path_join(parent, session->path, GATHERING, &note)
                          ? 0
                          : scandir(parent, &entries, lk_entry_is_visible, alphasort);
    for (int i = 0; i < count; i++)
        if (!lk_path_join(folder, parent, entries[i]->d_name, &note) &&
            lk_session_refuse(folder, session, entries[i]->d_name,
                              lk_fail(&note, LK_CANCELLED, "likeness was killed during this take"), &note))
            continue;
    lk_entries_free(entries, count);
}

lk_status lk_session_open(lk_session *out, const char *path, lk_error *err) {
    *out = (lk_session){0};
    if (!*path) return lk_fail(err, LK_BAD_INPUT, "the session's name is empty");
    lk_status status = lk_path_join(out->path, "", path, err);
    if (!status) status = lk_folder_make(path, err);
    if (status) return status;
    const int lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0) return lk_fail(err, LK_BAD_INPUT, "%s: %s", path, strerror(errno));
    if (flock(lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
        status = lk_fail(err, LK_BAD_INPUT, "%s: another likeness is working in this session", path);
    if (!status) status = lk_session_peek(&out->state, path, err);
    if (!status && !out->state) status = lk_fail(err, LK_NO_MEMORY, "%s: out of memory", path);
    if (status) {
        (void)close(lock);
        return status;
    }
    out->lock = lock;
    rescue(out);
    return LK_OK;
}

void lk_session_close(lk_session *session) {
    char path[PATH_MAX];
    lk_error ignored;
    if (!session->state) return;
    if (!lk_path_join(path, session->path, GATHERING, &ignored)) (void)rmdir(path);
    (void)close(session->lock);
    json_decref(session->state);
    *session = (lk_session){0};
}

lk_status lk_session_save(const lk_session *session, lk_error *err) {
    char path[PATH_MAX];
    const lk_status status = lk_path_join(path, session->path, STATE, err);
    return status ? status : lk_json_replace(path, json_incref(session->state), err);
}

json_t *lk_session_part(const lk_session *session, const char *key) {
    if (!json_is_object(json_object_get(session->state, key)))
        (void)json_object_set_new(session->state, key, json_object());
    return json_object_get(session->state, key);
}

lk_status lk_session_check_name(const char *shot, lk_error *err) {
    json_t *text = json_string(shot);
    json_decref(text);
    if (text && *shot && strlen(shot) < LK_NAME_BYTES && lk_name_suits_folder(shot)) return LK_OK;
    return lk_fail(err, LK_BAD_INPUT,
                   "\"%.200s\" cannot name a take: use up to %d bytes of UTF-8, without " LK_NOT_IN_NAMES,
                   shot, LK_NAME_BYTES - 1);
}

lk_status lk_session_gather(char folder[PATH_MAX], const lk_session *session, const char *shot,
                            lk_error *err) {
    lk_status status = lk_path_join(folder, session->path, GATHERING, err);
    if (!status) status = lk_folder_make(folder, err);
    if (!status) status = lk_path_format(folder, err, "%s/" GATHERING "/%s", session->path, shot);
    if (!status && mkdir(folder, 0777))
        status = lk_fail(err, LK_IO_FAILED, "%s: cannot be made: %s", folder, strerror(errno));
    return status;
}

lk_status lk_session_file(char folder[PATH_MAX], const lk_session *session, const char *shelf,
                          const char *shot, lk_error *err) {
    char parent[PATH_MAX], path[PATH_MAX], name[NAME_MAX + 16];
    lk_status status = lk_path_join(parent, session->path, shelf, err);
    if (!status) status = lk_folder_make(parent, err);
    if (status) return status;
    struct dirent **entries = NULL;
    const int count = scandir(parent, &entries, lk_entry_is_visible, alphasort);
    // Names differ in more than letter case, so that a session can be copied to any file system.
    for (int number = 1, taken = true; taken; number++) {
        (void)snprintf(name, sizeof name, number > 1 ? "%s-%d" : "%s", shot, number);
        taken = false;
        for (int i = 0; i < count; i++) taken |= !strcasecmp(entries[i]->d_name, name);
    }
    lk_entries_free(entries, count);
    if (lk_path_join(path, parent, name, err)) return LK_BAD_INPUT;
    // rename() replaces no folder that holds anything.
    if (rename(folder, path))
        return lk_fail(err, LK_IO_FAILED, "%s: cannot be made: %s", path, strerror(errno));
    memcpy(folder, path, sizeof path);
    return LK_OK;
}

// Empty folders and half-downloaded files go, and so does take.json, lest the rest pass for a take.
static int tidy_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts;
    const char *name = path + walk->base;
    if (kind == FTW_DP)
        (void)rmdir(path);
    else if ((name[0] == '.' && strstr(name, LK_PARTIAL_MARK)) ||
             (walk->level == 1 && !strcmp(name, LK_TAKE_MANIFEST)))
        (void)unlink(path);
    return 0;
}

lk_status lk_session_refuse(const char *folder, const lk_session *session, const char *shot, lk_status status,
                            lk_error *err) {
    (void)nftw(folder, tidy_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    char kept[PATH_MAX], path[PATH_MAX];
    lk_error cause = *err, ignored;
    if (access(folder, F_OK) || lk_path_join(kept, "", folder, &ignored)) return status;
    FILE *note;
    // On a full disk these may fail. The photographs then stay where they are, until a later run moves them.
    if (!lk_session_file(kept, session, "refused", shot, &ignored) &&
        !lk_path_join(path, kept, "why.txt", &ignored) && !lk_file_create(&note, path, &ignored)) {
        (void)fprintf(note, "%s\n", cause.message);
        (void)fclose(note);
    }
    return lk_fail(err, status, "%s; the photographs are kept in %s", cause.message, kept);
}
