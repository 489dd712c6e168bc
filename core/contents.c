#include "core/contents.h"

#include "core/file.h"
#include "core/json.h"

#include <errno.h>
#include <fts.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

#define LIST_NAME ".likeness-contents.json"
#define LIST_FORMAT "likeness-contents"

enum { VERSION = 1, FOLDER_SIZE = -1 };

typedef struct {
    json_t *sizes; // by path within the folder
    struct timespec written;
} file_list;

typedef lk_status visitor(file_list *list, const FTSENT *entry, const char *name, lk_error *err);

static int compare_names(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

// Visits, in order of name, all that lies under `folder` but the list itself.
static lk_status walk(const char *folder, visitor *visit, file_list *list, lk_error *err) {
    FTS *tree = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, compare_names);
    if (!tree) return lk_fail(err, LK_IO_FAILED, "%s: %s", folder, strerror(errno));
    lk_status status = LK_OK;
    for (const FTSENT *entry; !status && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS) {
            status = lk_fail(err, LK_IO_FAILED, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
        } else if (entry->fts_level > 0 && entry->fts_info != FTS_DP) {
            const char *name = entry->fts_path + strlen(folder) + 1;
            if (strcmp(name, LIST_NAME) != 0) status = visit(list, entry, name, err);
        }
    }
    (void)fts_close(tree);
    return status;
}

static json_int_t size_of(const FTSENT *entry) {
    return entry->fts_info == FTS_D ? FOLDER_SIZE : entry->fts_statp->st_size;
}

static lk_status record_entry(file_list *list, const FTSENT *entry, const char *name, lk_error *err) {
    list->sizes = lk_json_set(list->sizes, name, json_integer(size_of(entry)));
    return list->sizes ? LK_OK : lk_fail(err, LK_BAD_INPUT, "%s: the name is not UTF-8", entry->fts_path);
}

lk_status lk_contents_record(const char *folder, lk_error *err) {
    file_list list = {.sizes = json_object()};
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(lk_path_join(path, folder, LIST_NAME, err));
    LK_TRY(walk(folder, record_entry, &list, err));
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
static lk_status check_entry(file_list *list, const FTSENT *entry, const char *name, lk_error *err) {
    const json_t *size = json_object_get(list->sizes, name);
    if (!size) return lk_fail(err, LK_BAD_INPUT, "it holds %s, which likeness did not write", name);
    if (json_number_value(size) != (double)size_of(entry) ||
        (entry->fts_info != FTS_D && is_later(entry->fts_statp->st_mtim, list->written)))
        return lk_fail(err, LK_BAD_INPUT, "its %s has changed since likeness wrote it", name);
    return LK_OK;
}

lk_status lk_contents_check(const char *folder, lk_error *err) {
    file_list list = {0};
    lk_json root = {0};
    char path[PATH_MAX];
    struct stat facts;
    lk_status status;
    LK_TRY(lk_path_join(path, folder, LIST_NAME, err));
    if (!lstat(path, &facts)) {
        LK_TRY(lk_json_load(&root, path, LIST_FORMAT, VERSION, err));
        list = (file_list){lk_json_key(root, "sizes").value, facts.st_mtim};
    }
    LK_TRY(walk(folder, check_entry, &list, err));
done:
    lk_json_free(&root);
    return status;
}
