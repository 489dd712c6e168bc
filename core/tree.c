#include "core/tree.h"

#include "core/file.h"
#include "core/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static int compare_names(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static FTS *open_tree(const char *path, int links) {
    return fts_open((char *[]){(char *)path, NULL}, links | FTS_NOCHDIR, compare_names);
}

static bool is_unreadable(const FTSENT *entry) {
    return entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS;
}

lk_status lk_tree_walk(const char *path, lk_tree_visitor *visit, void *context, lk_error *err) {
    FTS *tree = open_tree(path, FTS_PHYSICAL);
    if (!tree) return lk_fail(err, LK_IO_FAILED, "%s: %s", path, strerror(errno));
    lk_status status = LK_OK;
    for (const FTSENT *entry; !status && (entry = fts_read(tree));) {
        const char *name = entry->fts_path + (entry->fts_level ? strlen(path) + 1 : entry->fts_pathlen);
        if (is_unreadable(entry))
            status = lk_fail(err, LK_IO_FAILED, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (entry->fts_info != FTS_DP)
            status = visit(context, entry->fts_path, name, entry->fts_statp, err);
    }
    (void)fts_close(tree);
    return status;
}

static lk_status copy_file(const char *to, const char *from, const struct stat *facts, lk_error *err) {
    const lk_status status = lk_file_copy(to, from, err);
    if (!status) (void)utimensat(AT_FDCWD, to, (const struct timespec[]){facts->st_atim, facts->st_mtim}, 0);
    return status;
}

static lk_status share_entry(void *root, const char *from, const char *name, const struct stat *facts,
                             lk_error *err) {
    char to[PATH_MAX];
    const lk_status status = lk_path_format(to, err, "%s%s%s", (const char *)root, *name ? "/" : "", name);
    if (status) return status;
    if (S_ISDIR(facts->st_mode)) return lk_folder_make(to, err);
    return link(from, to) ? copy_file(to, from, facts, err) : LK_OK;
}

lk_status lk_tree_share(const char *to, const char *from, lk_error *err) {
    return lk_tree_walk(from, share_entry, (void *)to, err);
}

void lk_tree_stamp(uint64_t *stamp, const char *path) {
    FTS *tree = open_tree(path, FTS_LOGICAL);
    *stamp = XXH3_64bits_withSeed("", 0, *stamp);
    for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_info != FTS_F) continue;
        const struct stat *facts = entry->fts_statp;
        const int64_t numbers[] = {facts->st_size, facts->st_mtim.tv_sec, facts->st_mtim.tv_nsec};
        *stamp = XXH3_64bits_withSeed(entry->fts_name, entry->fts_namelen, *stamp);
        *stamp = XXH3_64bits_withSeed(numbers, sizeof numbers, *stamp);
    }
    if (tree) (void)fts_close(tree);
}
