// core/tree.h: a file, or a folder with all that it holds.
#pragma once
#include "core/error.h"

#include <stdint.h>
#include <sys/stat.h>

// `name` is the path within the tree, and is empty for its root.
typedef lk_status lk_tree_visitor(void *context, const char *path, const char *name, const struct stat *facts,
                                  lk_error *err);

// In order of name, a folder before what it holds. Links are not followed. `path` does not end with a slash.
LK_MUST_CHECK lk_status lk_tree_walk(const char *path, lk_tree_visitor *visit, void *context, lk_error *err);

// Makes `to`, which is not there yet, with the contents of `from`. Where the file system can, the files are
// further names of the same ones, so write into neither afterwards.
LK_MUST_CHECK lk_status lk_tree_share(const char *to, const char *from, lk_error *err);

// Mixes the names, sizes and times of all under `path` into `stamp`, so that it changes when any is saved
// again. A path that does not exist counts too.
void lk_tree_stamp(uint64_t *stamp, const char *path);
