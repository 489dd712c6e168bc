#include "core/data.h"

#include "core/file.h"

#include <dirent.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ENDING ".json"

static bool has_ending(const char *name) {
    const size_t length = strlen(name);
    return length > strlen(ENDING) && !strcasecmp(name + length - strlen(ENDING), ENDING);
}

static int is_document(const struct dirent *entry) { return has_ending(entry->d_name); }

static bool holds(char out[PATH_MAX], const char *folder, size_t length, const char *within,
                  const char *kind) {
    lk_error ignored;
    return length && !lk_path_format(out, &ignored, "%.*s/%s/%s", (int)length, folder, within, kind) &&
           !access(out, F_OK);
}

// The installation or the checkout that the program is in; or else, for another program, any installation.
static lk_status find_folder(char out[PATH_MAX], const char *kind, lk_error *err) {
    char above[PATH_MAX];
    if (realpath("/proc/self/exe", above))
        for (char *slash; (slash = strrchr(above, '/'));) {
            *slash = 0;
            if (holds(out, above, strlen(above), "share/likeness", kind) ||
                holds(out, above, strlen(above), "data", kind))
                return LK_OK;
        }
    const char *listed = getenv("XDG_DATA_DIRS");
    for (const char *at = listed && *listed ? listed : "/usr/local/share:/usr/share"; *at;
         at += strspn(at, ":")) {
        const size_t length = strcspn(at, ":");
        if (holds(out, at, length, "likeness", kind)) return LK_OK;
        at += length;
    }
    return lk_fail(err, LK_BAD_INPUT,
                   "share/likeness/%s: this folder is neither above the program nor in XDG_DATA_DIRS", kind);
}

lk_status lk_data_find(char out[PATH_MAX], const char *kind, const char *name, lk_error *err) {
    if (strchr(name, '/') || has_ending(name)) return lk_path_join(out, "", name, err);
    char folder[PATH_MAX], known[1024] = "";
    lk_status status = find_folder(folder, kind, err);
    if (status) return status;
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_document, alphasort);
    bool found = false;
    for (int i = 0; i < count; i++) {
        const char *file = entries[i]->d_name;
        const size_t stem = strlen(file) - strlen(ENDING), used = strlen(known);
        if (stem == strlen(name) && !strncasecmp(file, name, stem))
            found = true, status = lk_path_join(out, folder, file, err);
        (void)snprintf(known + used, sizeof known - used, "%s%.*s", i ? ", " : "", (int)stem, file);
        free(entries[i]);
    }
    free((void *)entries);
    if (found) return status;
    return lk_fail(err, LK_BAD_INPUT, "\"%s\" is not one of the %s (%s); a file's name ends in " ENDING, name,
                   kind, known);
}
