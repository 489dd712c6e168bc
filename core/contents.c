#include "core/contents.h"

#include "core/file.h"
#include "core/json.h"
#include "core/tree.h"
#include "core/words.h"

#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

#define LIST_NAME ".likeness-contents.json"
#define LIST_FORMAT "likeness-contents"

enum { VERSION = 1, FOLDER_SIZE = -1 };

typedef struct {
    json_t *sizes; // by path within the folder
    struct timespec written;
    const char *kept;
} file_list;

// What Finder and Explorer leave in any folder that they show.
static bool is_litter(const char *name) {
    return !strcmp(name, ".DS_Store") || !strncmp(name, "._", 2) || !strcasecmp(name, "Thumbs.db");
}

static bool is_listed(const file_list *list, const char *name) {
    if (list->kept && lk_path_is_within(name, list->kept)) return false;
    return *name && strcmp(name, LIST_NAME) != 0 && !is_litter(lk_file_name(name));
}

static json_int_t size_of(const struct stat *facts) {
    return S_ISDIR(facts->st_mode) ? FOLDER_SIZE : facts->st_size;
}

static lk_status record_entry(void *context, const char *path, const char *name, const struct stat *facts,
                              lk_error *err) {
    file_list *list = context;
    if (is_listed(list, name)) list->sizes = lk_json_set(list->sizes, name, json_integer(size_of(facts)));
    return list->sizes ? LK_OK : lk_fail(err, LK_BAD_INPUT, "%s: the name is not UTF-8", path);
}

lk_status lk_contents_record(const char *folder, lk_error *err) {
    file_list list = {.sizes = json_object()};
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(lk_path_join(path, folder, LIST_NAME, err));
    LK_TRY(lk_tree_walk(folder, record_entry, &list, err));
    LK_TRY(lk_json_save(
        path, json_pack("{ss si sO}", "format", LIST_FORMAT, "version", VERSION, "sizes", list.sizes), err));
done:
    json_decref(list.sizes);
    return status;
}

static bool is_later(struct timespec a, struct timespec b) {
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

// The list is written last, so a file that is newer than it was saved again by someone else.
static lk_status check_entry(void *context, const char *path, const char *name, const struct stat *facts,
                             lk_error *err) {
    (void)path;
    const file_list *list = context;
    if (!is_listed(list, name)) return LK_OK;
    const json_t *size = json_object_get(list->sizes, name);
    if (!size) return lk_fail(err, LK_BAD_INPUT, "it holds %s, which likeness did not write", name);
    if (json_number_value(size) != (double)size_of(facts) ||
        (!S_ISDIR(facts->st_mode) && is_later(facts->st_mtim, list->written)))
        return lk_fail(err, LK_BAD_INPUT, "its %s has changed since likeness wrote it", name);
    return LK_OK;
}

lk_status lk_contents_check(const char *folder, const char *kept, lk_error *err) {
    file_list list = {.kept = kept};
    lk_json root = {0};
    char path[PATH_MAX];
    struct stat facts;
    lk_status status;
    LK_TRY(lk_path_join(path, folder, LIST_NAME, err));
    if (!lstat(path, &facts)) {
        LK_TRY(lk_json_load(&root, path, LIST_FORMAT, VERSION, err));
        list = (file_list){lk_json_key(root, "sizes").value, facts.st_mtim, kept};
    }
    LK_TRY(lk_tree_walk(folder, check_entry, &list, err));
done:
    lk_json_free(&root);
    return status;
}
